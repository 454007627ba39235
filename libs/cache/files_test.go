package cache_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func TestSmallFilesShareASlotUntilItIsFull(t *testing.T) {
	settings := pipetest.Redis(t)
	settings.Files, settings.FileBytes = 1, 10_000
	redis, err := cache.Open(settings, zerolog.Nop())
	require.NoError(t, err)
	defer redis.Close()
	content := func(number int) []byte { return bytes.Repeat([]byte{byte(number)}, 1000) }
	kept := func() (numbers []int) {
		for number := range 9 {
			if got, found := redis.Files.Get(t.Context(), fmt.Sprint(number)); found {
				assert.Equal(t, content(number), got)
				numbers = append(numbers, number)
			}
		}
		return numbers
	}

	var fetchers sync.WaitGroup
	for number := range 8 {
		fetchers.Go(func() { redis.Files.Put(t.Context(), fmt.Sprint(number), content(number)) })
	}
	fetchers.Wait()
	require.NoError(t, redis.Forget(t.Context(), "3"))
	assert.Equal(t, []int{0, 1, 2, 4, 5, 6, 7}, kept())

	redis.Files.Put(t.Context(), "8", content(8))
	assert.Equal(t, []int{8}, kept())
}
