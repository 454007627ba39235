// Package archiver is the dlq-archiver. It reads doc-dlq, keeps every dead letter byte for byte,
// and in the same transaction fails the run that the letter belongs to.
package archiver

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// DefaultConfig archives in batches.
func DefaultConfig() stage.Config {
	return stage.Config{Workers: 2, Batch: 100, MaxMessages: 1000, MaxBytes: 16 << 20, Deadline: 5 * time.Minute}
}

type message = stage.Message[*docmeshv1.DeadLetter]

// Run archives until ctx ends. Any number of archivers can run at once.
func Run(ctx context.Context, deps stage.Deps, config stage.Config) error {
	return stage.Run(ctx, deps, deps.Broker.Config().Route().DLQArchiver, config, stage.Handler[*docmeshv1.DeadLetter]{
		Decode: decode, Terminal: true,
		Handle: func(ctx context.Context, messages []*message) ([]stage.Result, error) {
			return make([]stage.Result, len(messages)), deps.Store.Archive(ctx, stage.Bodies(messages))
		},
	})
}

// decode refuses what PostgreSQL could not store as a letter. The runtime then archives the record itself, as bytes.
func decode(message *message) error {
	letter := &docmeshv1.DeadLetter{}
	readable := proto.Unmarshal(message.Record.Value, letter) == nil
	if err := task.CheckVersion(letter.GetVersion()); readable && err != nil {
		return err
	}
	id, failure := letter.GetTaskId(), letter.GetFailure()
	labels := letter.GetStage() + letter.GetRecord().GetTopic() + failure.GetClass() + failure.GetCode()
	const maxLabelBytes = 1000
	if !readable || letter.GetRecord() == nil || failure.GetCode() == "" ||
		len(labels) > maxLabelBytes || strings.ContainsRune(labels+failure.GetMessage(), 0) ||
		id != "" && !task.ValidID(id) || letter.GetRun() != nil && letter.GetRun().GetTaskId() != id {
		return fault.New(fault.InvalidTask, "the message is not a valid %s", proto.MessageName(letter))
	}
	message.Body, message.TaskID = letter, id
	return nil
}
