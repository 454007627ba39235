package gateway

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (f *fixture) listLetters(filter *docmeshv1.LetterFilter, state string) (letters []string) {
	for token, first := "", true; first || token != ""; first = false {
		page := must(f.letters.ListDeadLetters(f.ctx, &docmeshv1.ListDeadLettersRequest{Filter: filter, State: state, PageSize: 2, PageToken: token}))
		letters = append(letters, each(page.GetLetters(), func(l *docmeshv1.Letter) string { return l.GetTaskId() + " " + l.GetState() })...)
		token = page.GetNextPageToken()
	}
	return letters
}

// replay returns why each letter was skipped, or "".
func (f *fixture) replay(request *docmeshv1.ReplayDeadLettersRequest) []string {
	return each(must(f.letters.ReplayDeadLetters(f.ctx, request)).GetLetters(), (*docmeshv1.TaskChange).GetSkipped)
}

// sendDue plays the retry scheduler.
func (f *fixture) sendDue() (sent []store.Due) {
	must(f.db.Store.SendDue(f.t.Context(), MaxItems, func(due []store.Due) error {
		sent = due
		return nil
	}))
	return sent
}

func TestAReplayEndsInARecordedStateAndCannotLoop(t *testing.T) {
	f := setup(t, func(f *fixture) { f.config.MaxReplays = 2 })
	f.register(&docmeshv1.Task{TaskId: "mended", BizType: "memo"}, &docmeshv1.Task{TaskId: "hopeless", BatchId: "may"}, &docmeshv1.Task{TaskId: "locked"})
	f.fail("mended", fault.NotFound)
	f.fail("hopeless", fault.NotFound)
	between := timestamppb.Now()
	f.fail("locked", fault.Encrypted)
	missing := &docmeshv1.LetterFilter{Code: "not_found"}
	for filter, want := range map[*docmeshv1.LetterFilter][]string{
		nil: {"mended open", "hopeless open", "locked open"}, missing: {"mended open", "hopeless open"}, {BizType: "memo"}: {"mended open"},
		{BatchId: "may"}: {"hopeless open"}, {Since: between}: {"locked open"}, {Until: between, TaskId: "locked"}: nil, {Stage: "ocr"}: nil,
	} {
		assert.Equal(t, want, f.listLetters(filter, ""), filter)
	}
	until := must(f.letters.CountDeadLetters(f.ctx, &docmeshv1.CountDeadLettersRequest{Filter: missing})).GetCauses()[0].GetUntil()
	assert.Equal(t, []string{"mended open", "hopeless open"}, f.listLetters(&docmeshv1.LetterFilter{Until: until}, ""))
	assert.JSONEq(t, `{"causes": [{"stage": "fetcher", "code": "not_found", "count": 2, "example": "the cause", "until": `+protojson.Format(until)+`}]}`,
		f.http("GET", "/v1/dead-letter-causes?filter.code=not_found", "").body)

	assert.Equal(t, []string{"", ""}, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: missing, DryRun: true}))
	assert.Empty(t, f.sendDue())
	assert.Equal(t, []string{"", ""}, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: missing, Rate: 0.001}))
	due := f.sendDue()
	require.Len(t, due, 1, "the second is not due for a thousand seconds")
	assert.Equal(t, "{mended 2} sent mended", fmt.Sprint(due[0].Run, " ", string(due[0].Record.GetValue())))
	assert.Equal(t, 2, f.count("doc_task WHERE status = 'PROCESSING' AND finished_at IS NULL AND error_code IS NULL"))
	assert.Equal(t, []string{"its state is replaying, not open"}, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: &docmeshv1.LetterFilter{Ids: []int64{1}}}))
	assert.Contains(t, f.timeline("mended"), "2 operator replay dead letter 1, by bootstrap")

	f.finish("mended", pagesOf("found"))
	f.fail("hopeless", fault.NotFound)
	assert.Equal(t, []string{""}, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: missing}))
	f.fail("hopeless", fault.NotFound)
	assert.Contains(t, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: missing})[0], "its 2 replays")
	assert.Equal(t, []string{""}, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: missing, MaxReplays: 3}))

	require.Equal(t, http.StatusOK, f.http("POST", "/v1/bulk/discard", `{"filter": {"all": true}}`).code)
	assert.Equal(t, []string{"mended resolved", "hopeless failed_again", "locked discarded", "hopeless failed_again", "hopeless replaying"}, f.listLetters(nil, "all"))
	assert.Equal(t, "FAILED", f.task("locked").GetStatus())
	assert.Contains(t, f.timeline("locked"), "operator discard")
}

func TestARefusedMessageGoesBackByteForByte(t *testing.T) {
	f := setup(t, func(f *fixture) { f.config.MaxReplays = 1 })
	refused, huge := f.letterOf(nil, fault.InvalidTask), f.letterOf(nil, fault.InvalidTask)
	refused.Record.Key, refused.Record.Value, refused.Record.Partition = []byte{}, []byte("\xff\x00"), 2
	refused.Record.Headers = []*docmeshv1.Header{{Key: []byte("\xfe"), Value: []byte{0}}, {Key: []byte("null")}}
	huge.Record.Value = make([]byte, broker.MaxBytes+1)
	f.archive(refused, huge)
	assert.True(t, proto.Equal(refused.GetRecord(), must(f.letters.GetDeadLetter(f.ctx, &docmeshv1.GetDeadLetterRequest{Id: 1})).GetLetter().GetRecord()))
	assert.Equal(t, http.StatusNotFound, f.http("GET", "/v1/dead-letters/3", "").code)

	all := &docmeshv1.ReplayDeadLettersRequest{Filter: &docmeshv1.LetterFilter{All: true}}
	assert.Regexp(t, `^\[ its record has more than`, fmt.Sprint(f.replay(all)))
	due := f.sendDue()
	require.Len(t, due, 1)
	assert.True(t, proto.Equal(refused.GetRecord(), due[0].Record))
	assert.Zero(t, due[0].Run)

	refused.Record.Offset = 99
	f.archive(refused)
	assert.Contains(t, f.replay(all)[1], "its 1 replays")
	assert.Equal(t, []string{" resent", " open", " open"}, f.listLetters(nil, "all"))
}

// Kafka would never take it, and every retry would wait behind it.
func TestARefusedMessageDoesNotGoBackToATopicThatWasGivenUp(t *testing.T) {
	f := setup(t)
	refused := f.letterOf(nil, fault.InvalidTask)
	refused.Record.Topic = "old-doc-task"
	f.archive(refused)
	assert.Contains(t, f.replay(&docmeshv1.ReplayDeadLettersRequest{Filter: &docmeshv1.LetterFilter{All: true}})[0], "old-doc-task")
	assert.Empty(t, f.sendDue())
	assert.Equal(t, []string{" open"}, f.listLetters(nil, "all"))
}

func TestALetterThatDiesAgainMeanwhileIsNotReplayedTwice(t *testing.T) {
	f := setup(t)
	tasks := numbered(actionPage+1, func(id string) *docmeshv1.Task { return &docmeshv1.Task{TaskId: id} })
	f.register(tasks...)
	f.archive(each(tasks, func(one *docmeshv1.Task) *docmeshv1.DeadLetter {
		return f.letterOf(&docmeshv1.Run{TaskId: one.GetTaskId(), Number: 1}, fault.Corrupt)
	})...)
	request := &docmeshv1.ReplayDeadLettersRequest{Filter: &docmeshv1.LetterFilter{Until: timestamppb.New(time.Now().Add(time.Hour))}}
	request.PageToken = must(f.letters.ReplayDeadLetters(f.ctx, request)).GetNextPageToken()
	f.fail("t0000", fault.Corrupt)
	assert.Len(t, f.replay(request), 1)
	assert.Equal(t, []string{"t0000 open"}, f.listLetters(nil, ""))
}
