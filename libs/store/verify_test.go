package store_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
)

func TestALockedTaskHoldsUpNoOtherVerification(t *testing.T) {
	l := newLedger(t)
	const others = 20
	l.register(l.arrival("locked", ""), l.arrival("ended", ""))
	l.end(success(firstRun("ended"), "text"))
	for i := range others {
		l.register(l.arrival(fmt.Sprint(i), ""))
	}
	holder, err := l.SQL.Begin(t.Context())
	require.NoError(t, err)
	defer holder.Rollback(t.Context()) //nolint:errcheck // It has ended, unless the test failed.
	_, err = holder.Exec(t.Context(), `SELECT FROM docmesh_task WHERE task_id = 'locked' FOR UPDATE`)
	require.NoError(t, err)

	var fetchers sync.WaitGroup
	verify := func(run store.Run, want string) {
		fetchers.Go(func() {
			stands, err := l.Store.Verify(t.Context(), run, "hash of "+run.TaskID, 1)
			assert.NoError(t, err)
			assert.Equal(t, want, stands)
		})
	}
	verify(firstRun("locked"), "hash of locked")
	verify(firstRun("ended"), "")
	verify(store.Run{TaskID: "0", Number: 2}, "")
	for i := range others {
		verify(firstRun(fmt.Sprint(i)), fmt.Sprint("hash of ", i))
	}
	const fetched = `SELECT count(*) FROM docmesh_event WHERE kind = 'fetched'`
	pipetest.Await(t, "the others are verified", func() bool { return l.value(fetched) == fmt.Sprint(others) })
	require.NoError(t, holder.Commit(t.Context()))
	fetchers.Wait()
	assert.Equal(t, fmt.Sprint(others+1), l.value(fetched))
}

func TestUnreadListsTheCurrentRunsWithNothingToReuse(t *testing.T) {
	l := newLedger(t)
	for id, hash := range map[string]string{"read": "old", "twin": "old", "new": "new"} {
		l.register(l.arrival(id, ""))
		_, err := l.Store.Verify(t.Context(), firstRun(id), hash, 1)
		require.NoError(t, err)
	}
	ending := success(firstRun("read"), "text")
	ending.Summary.Versions.Parser = "present"
	l.end(ending)

	runs := []store.Run{firstRun("read"), firstRun("twin"), firstRun("new"), {TaskID: "new", Number: 2}}
	for parser, want := range map[string][]store.Run{"present": {firstRun("new")}, "next": {firstRun("twin"), firstRun("new")}} {
		unread, err := l.Store.Unread(t.Context(), runs, parser)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, unread, parser)
	}
}
