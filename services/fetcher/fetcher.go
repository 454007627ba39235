// Package fetcher registers each task, downloads its file, and verifies the file's size and hash.
// It reads doc-task and writes doc-fetched.
package fetcher

import (
	"cmp"
	"context"
	"path"
	"time"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	"github.com/docmesh/docmesh/libs/telemetry"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// DefaultConfig has many workers, since they mostly wait for the network.
func DefaultConfig() stage.Config {
	return stage.Config{Workers: 32, Batch: 1, MaxMessages: 1000, MaxBytes: 32 << 20, Deadline: 15 * time.Minute}
}

const ownHeaderBytes = 1 << 10

type job struct {
	task      *docmeshv1.Task
	admission store.Admission
}

type fetcher struct {
	stage.Deps
	bucket   *blob.Bucket
	maxBytes int64
}

// Run fetches files of up to maxBytes until ctx ends.
func Run(ctx context.Context, deps stage.Deps, config stage.Config, bucket *blob.Bucket, maxBytes int64) error {
	f := fetcher{deps, bucket, maxBytes}
	return stage.Run(ctx, deps, deps.Broker.Config().Route().Fetcher, config,
		stage.Handler[job]{Decode: decode, Admit: f.register, Handle: stage.Each(f.fetch)})
}

func decode(message *stage.Message[job]) (err error) {
	record := message.Record
	message.Body.task, err = task.Decode(record.Key, record.Value)
	if id := message.Body.task.GetTaskId(); task.ValidID(id) {
		message.TaskID = id
	}
	// The headers that the pipeline adds when it sends a task again must not push it over the limit.
	size := record.Size()
	if record.Headers.Count(broker.RunHeader) > 0 {
		size -= ownHeaderBytes
	}
	if err == nil && size > task.MaxBytes {
		return fault.New(fault.InvalidTask, "the task has %d bytes, and the limit is %d: the file belongs in the bucket", record.Size(), task.MaxBytes)
	}
	return err
}

func (f fetcher) register(ctx context.Context, messages []*stage.Message[job]) ([]stage.Result, error) {
	arrivals := make([]store.Arrival, len(messages))
	for i, message := range messages {
		record, sent := message.Record, message.Body.task
		arrivals[i] = store.Arrival{
			Submission: store.Submission{Task: sent, Sent: record.Value, OrderKey: task.OrderKey(sent, record.Key), Trace: message.Trace()},
			Partition:  record.Partition, Offset: record.Offset, Resent: record.Headers.Count(broker.RunHeader),
		}
	}
	ctx, end := telemetry.Step(ctx, telemetry.Register)
	defer end()
	admissions, err := f.Store.Register(ctx, arrivals)
	if err != nil {
		return nil, err
	}
	results := make([]stage.Result, len(messages))
	for i, admission := range admissions {
		switch admission.Verdict {
		case store.Admitted:
			messages[i].Run, messages[i].Body.admission = admission.Run, admission
		case store.Duplicate:
			results[i].Skipped = "duplicate"
		case store.Conflicting:
			results[i].Err = fault.New(fault.Conflict, "this taskId already names another storageKey or sha256: give each file its own id")
		}
	}
	return results, nil
}

func (f fetcher) fetch(ctx context.Context, message *stage.Message[job]) stage.Result {
	admission := message.Body.admission
	// Whoever reads the bytes next checks them against a hash that is already verified.
	hash := admission.VerifiedSHA256
	if hash == "" {
		var err error
		if hash, err = f.verify(ctx, admission); err != nil {
			return stage.Result{Err: err}
		}
		if hash == "" {
			return stage.Stale()
		}
	}
	record, err := broker.NewRecord(ctx, f.Broker.Config().Topics.Fetched, message.TaskID, message.TaskID, &docmeshv1.Fetched{
		Version: task.Version, Run: admission.Run.Wire(), Bulk: admission.Bulk,
		File: &docmeshv1.File{StorageKey: admission.StorageKey, Sha256: hash, Name: cmp.Or(admission.FileName, path.Base(admission.StorageKey))},
	})
	return stage.Result{Outputs: []broker.Record{record}, Err: err}
}

// verify downloads the file and records its hash. It returns "" if the run has ended meanwhile.
func (f fetcher) verify(ctx context.Context, stated store.Admission) (string, error) {
	small := &head{limit: f.Cache.Files.MaxBytes}
	content, err := f.bucket.Download(ctx, stated.StorageKey, f.maxBytes, small)
	switch {
	case err != nil:
		return "", err
	case stated.StatedSize != 0 && stated.StatedSize != content.Size:
		return "", fault.New(fault.ChecksumMismatch, "the object has %d bytes, but the task says %d: upload it again, then replay the task", content.Size, stated.StatedSize)
	case stated.StatedSHA256 != "" && stated.StatedSHA256 != content.SHA256:
		return "", fault.New(fault.ChecksumMismatch, "the object's SHA-256 is %s, but the task says %s: upload it again, then replay the task", content.SHA256, stated.StatedSHA256)
	}
	hash, err := f.Store.Verify(ctx, stated.Run, content.SHA256, content.Size)
	switch {
	case err != nil || hash == "":
		return "", err
	case hash != content.SHA256:
		return "", source.Changed(stated.StorageKey)
	}
	if int64(len(small.data)) == content.Size {
		f.Cache.Files.Put(ctx, hash, small.data)
	}
	return hash, nil
}

// head keeps the first bytes written to it.
type head struct {
	limit int
	data  []byte
}

func (h *head) Write(data []byte) (int, error) {
	h.data = append(h.data, data[:min(len(data), h.limit-len(h.data))]...)
	return len(data), nil
}
