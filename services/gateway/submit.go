package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// DeriveID makes a task's or a batch's id of the things that tell it from any other.
func DeriveID(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

func (s *server) SubmitTask(ctx context.Context, request *docmeshv1.SubmitTaskRequest) (*docmeshv1.SubmitTaskResponse, error) {
	logAlso(ctx, "task_id", request.GetTask().GetTaskId())
	receipts, err := s.submitStored(ctx, []*docmeshv1.Task{cmp.Or(request.GetTask(), &docmeshv1.Task{})})
	if err != nil {
		return nil, err
	}
	receipt := receipts[0]
	return &docmeshv1.SubmitTaskResponse{TaskId: receipt.GetTaskId(), Status: receipt.GetStatus(), Duplicate: receipt.GetDuplicate()}, errorOf(receipt)
}

func errorOf(receipt *docmeshv1.Receipt) error {
	if receipt.GetError() == nil {
		return nil
	}
	return fault.FromWire(receipt.GetError())
}

func (s *server) SubmitTasks(ctx context.Context, request *docmeshv1.SubmitTasksRequest) (*docmeshv1.SubmitTasksResponse, error) {
	if err := checkCount(len(request.GetTasks()), "tasks"); err != nil {
		return nil, err
	}
	receipts, err := s.submitStored(ctx, request.GetTasks())
	return &docmeshv1.SubmitTasksResponse{Receipts: receipts}, err
}

func (s *server) SubmitPrefix(ctx context.Context, request *docmeshv1.SubmitPrefixRequest) (*docmeshv1.SubmitPrefixResponse, error) {
	if request.GetBatchId() == "" {
		return nil, invalid("batchId is required: it is what makes the call safe to repeat")
	}
	objects, next, err := s.Bucket.List(ctx, request.GetPrefix(), request.GetPageToken())
	if err != nil {
		return nil, err
	}
	var tasks []*docmeshv1.Task
	for _, object := range objects {
		if !s.isUpload(object.Key) {
			tasks = append(tasks, &docmeshv1.Task{
				TaskId: DeriveID(request.GetBatchId(), request.GetBizType(), object.Key, object.ETag), StorageKey: object.Key,
				BatchId: request.GetBatchId(), BizType: request.GetBizType(), Priority: request.GetPriority(),
			})
		}
	}
	receipts, err := s.submitStored(ctx, tasks)
	return &docmeshv1.SubmitPrefixResponse{Receipts: receipts, NextPageToken: next}, err
}

func (s *server) FindAccepted(ctx context.Context, request *docmeshv1.FindAcceptedRequest) (*docmeshv1.FindAcceptedResponse, error) {
	if err := checkCount(len(request.GetTaskIds()), "task ids"); err != nil {
		return nil, err
	}
	known, err := s.Store.Known(ctx, request.GetTaskIds())
	// A sender that took a deleted task for accepted would skip a file that will never have a result.
	absent := func(id string) bool { return known[id].ID == "" || known[id].Deleted }
	return &docmeshv1.FindAcceptedResponse{TaskIds: slices.DeleteFunc(request.GetTaskIds(), absent)}, err
}

func (s *server) isUpload(storageKey string) bool {
	return strings.HasPrefix(storageKey, s.config.UploadPrefix)
}

// submitStored submits objects that are the user's own.
func (s *server) submitStored(ctx context.Context, tasks []*docmeshv1.Task) ([]*docmeshv1.Receipt, error) {
	submissions := each(tasks, newSubmission)
	for _, one := range submissions {
		if s.isUpload(one.task.GetStorageKey()) {
			one.refuse(fault.New(fault.InvalidTask, "storageKey names another task's uploaded copy, which goes when that task is deleted: upload the file again"))
		}
	}
	err := s.screen(ctx, submissions)
	if err == nil {
		err = s.send(ctx, submissions)
	}
	return each(submissions, func(one submission) *docmeshv1.Receipt { return one.Receipt }), err
}

// submission is a task, and what has become of it so far.
type submission struct {
	task *docmeshv1.Task
	*docmeshv1.Receipt
}

func newSubmission(sent *docmeshv1.Task) submission {
	sent.Sha256 = strings.ToLower(sent.GetSha256())
	one := submission{sent, &docmeshv1.Receipt{TaskId: sent.GetTaskId(), StorageKey: sent.GetStorageKey(), Status: string(result.New)}}
	if err := cmp.Or(task.Check(sent), checkForAPI(sent)); err != nil {
		one.refuse(fault.From(err))
	} else if size := proto.Size(sent); size > task.MaxBytes {
		one.refuse(fault.New(fault.InvalidTask, "the task has %d bytes; the limit is %d", size, task.MaxBytes))
	}
	return one
}

// checkForAPI refuses what the fetcher lets pass, since a producer on Kafka cannot be asked to try again.
func checkForAPI(sent *docmeshv1.Task) error {
	if priority := sent.GetPriority(); priority != "" && !strings.EqualFold(priority, task.Bulk) {
		return fault.New(fault.InvalidTask, "priority is %.64q: want %q, or none", priority, task.Bulk)
	}
	for _, id := range []string{sent.GetTaskId(), sent.GetBatchId()} {
		if id == "." || id == ".." {
			return fault.New(fault.InvalidTask, "%q cannot be a taskId or a batchId, since no HTTP path can name it: choose another", id)
		}
	}
	return nil
}

func (s submission) refuse(failure *fault.Error) { s.Status, s.Error = "", failure.Wire() }

// isNew is true of a task that has yet to be sent, or that this call sent.
func (s submission) isNew() bool { return s.GetError() == nil && !s.GetDuplicate() }

// meet compares the submission with the task that has its id, and reports whether they are the same.
func (s submission) meet(known store.Task) bool {
	switch {
	case known.Deleted:
		s.refuse(fault.New(fault.Conflict, "task %s was deleted, and its id cannot be used again: choose another", known.ID))
	case known.ConflictsWith(s.task):
		s.refuse(fault.New(fault.Conflict, "task %s exists with another file: choose another id", known.ID))
	}
	return s.GetError() == nil
}

func onlyNew(submissions []submission) []submission {
	return slices.DeleteFunc(slices.Clone(submissions), func(one submission) bool { return !one.isNew() })
}

// checkOpen refuses new work during an outage, which Kafka's producer would wait out.
func (s *server) checkOpen() error {
	if outage := s.outage(); outage != "" {
		return refusal(codes.Unavailable, "unavailable", "%s, so nothing was accepted; try again", outage)
	}
	return nil
}

// screen marks the duplicates and refuses the conflicts, with the table and among the submissions themselves.
func (s *server) screen(ctx context.Context, submissions []submission) error {
	if err := s.checkOpen(); err != nil {
		return err
	}
	submissions = onlyNew(submissions)
	known, err := s.Store.Known(ctx, each(submissions, submission.GetTaskId))
	if err != nil {
		return err
	}
	for _, one := range submissions {
		id := one.GetTaskId()
		if first, found := known[id]; !found {
			known[id] = store.Task{ID: id, Status: result.New, StorageKey: one.task.GetStorageKey(), StatedSHA256: one.task.GetSha256()}
		} else if one.meet(first) {
			one.Status, one.Duplicate = string(first.Status), true
		}
	}
	return nil
}

// send publishes the new tasks. They are accepted, and durable, once Kafka has acknowledged them.
func (s *server) send(ctx context.Context, submissions []submission) error {
	submissions = onlyNew(submissions)
	if len(submissions) == 0 {
		return nil
	}
	records, rows := make([]broker.Record, len(submissions)), make([]store.Submission, len(submissions))
	for i, one := range submissions {
		ctx := ctx
		if len(submissions) > 1 {
			ctx = traceTask(ctx, one.GetTaskId())
		}
		record, err := broker.NewRecord(ctx, s.Broker.Config().Topics.Task, cmp.Or(one.task.GetOrderKey(), one.GetTaskId()), one.GetTaskId(), one.task)
		if err != nil {
			return err
		}
		records[i] = record
		rows[i] = store.Submission{Task: one.task, Sent: record.Value, OrderKey: task.OrderKey(one.task, record.Key), Trace: broker.Trace(ctx)}
	}
	// From here on a client that leaves changes nothing, so that one which resumes finds the rows.
	ctx, cancel := s.bounded(context.WithoutCancel(ctx), nil)
	defer cancel()
	if err := s.Broker.Publish(ctx, records...); err != nil {
		logAlso(ctx, "cause", err.Error())
		return refusal(codes.Unavailable, "unacknowledged",
			"Kafka did not acknowledge in time, and may yet: repeat the call with the same taskId (%s), which is safe", submissions[0].GetTaskId())
	}
	if err := s.accept(ctx, submissions, rows); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("accepted tasks will not show until the fetcher has registered them")
	}
	return nil
}

// accept shows the tasks as NEW, and refuses any that lost its id to a rival since it was screened.
func (s *server) accept(ctx context.Context, submissions []submission, rows []store.Submission) error {
	if err := s.Store.Accept(ctx, rows); err != nil {
		return err
	}
	known, err := s.Store.Known(ctx, each(submissions, submission.GetTaskId))
	for _, one := range submissions {
		if winner, found := known[one.GetTaskId()]; found {
			one.meet(winner)
		}
	}
	return err
}
