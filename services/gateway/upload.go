package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (s *server) Upload(stream docmeshv1.TaskService_UploadServer) error {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return invalid("an upload needs at least one message")
	}
	if err != nil {
		return err
	}
	response, err := s.upload(stream.Context(), first, func(sink io.Writer) (err error) {
		for piece := first; err == nil; piece, err = stream.Recv() {
			if _, err := sink.Write(piece.GetData()); err != nil {
				return err
			}
		}
		return unless(err, io.EOF)
	})
	if err != nil {
		return err
	}
	return stream.SendAndClose(response)
}

// upload stores the file that receive writes, and then submits its task. receive may add to the options.
func (s *server) upload(ctx context.Context, options *docmeshv1.UploadRequest, receive func(io.Writer) error) (*docmeshv1.UploadResponse, error) {
	if options.GetFileSize() > s.MaxBytes {
		return nil, s.tooLarge()
	}
	// What can be refused without the file is refused before it is sent.
	if err := cmp.Or(errorOf(s.submissionOf(options, options.GetSha256(), options.GetFileSize()).Receipt), s.checkOpen()); err != nil {
		return nil, err
	}
	held, err := s.newSpool()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	sink := &intake{server: s, spool: held, hash: sha256.New()}
	if err := receive(sink); err != nil {
		return nil, err
	}
	sum := hex.EncodeToString(sink.hash.Sum(nil))
	switch {
	case options.GetFileSize() != 0 && options.GetFileSize() != held.size:
		return nil, fault.New(fault.ChecksumMismatch, "%d bytes arrived, and fileSize says %d: send the file again", held.size, options.GetFileSize())
	case options.GetSha256() != "" && !strings.EqualFold(options.GetSha256(), sum):
		return nil, fault.New(fault.ChecksumMismatch, "the bytes that arrived do not have the stated sha256: send the file again")
	}

	one := s.submissionOf(options, sum, held.size)
	logAlso(ctx, "task_id", one.GetTaskId())
	if err := s.keep(ctx, one, held.content()); err != nil {
		return nil, err
	}
	if err := s.send(ctx, []submission{one}); err != nil {
		return nil, err
	}
	return &docmeshv1.UploadResponse{TaskId: one.GetTaskId(), Status: one.GetStatus(), Duplicate: one.GetDuplicate()}, errorOf(one.Receipt)
}

// submissionOf derives the storage key from the id and the content. A repeated upload is then a duplicate
// and no conflict, no upload overwrites another's bytes, and no two tasks share a copy.
func (s *server) submissionOf(options *docmeshv1.UploadRequest, sum string, size int64) submission {
	id := cmp.Or(options.GetTaskId(), DeriveID(rand.Text()))
	return newSubmission(&docmeshv1.Task{
		TaskId: id, StorageKey: s.config.UploadPrefix + DeriveID(id) + DeriveID(sum), Sha256: sum, FileSize: size,
		FileName: options.GetFileName(), BizType: options.GetBizType(), BatchId: options.GetBatchId(),
		Priority: options.GetPriority(), OrderKey: options.GetOrderKey(), ProduceTime: time.Now().UnixMilli(),
	})
}

// keep puts the file in the bucket, unless screening shows that it is not wanted.
func (s *server) keep(ctx context.Context, one submission, content *io.SectionReader) error {
	brief, cancel := s.bounded(ctx, nil)
	defer cancel()
	if err := s.screen(brief, []submission{one}); err != nil || !one.isNew() {
		return err
	}
	if err := s.Store.NoteUpload(brief, one.GetStorageKey(), one.GetTaskId()); err != nil {
		return err
	}
	return s.Bucket.Upload(ctx, one.GetStorageKey(), content)
}

func (s *server) tooLarge() error {
	return fault.New(fault.TooLarge, "the file is larger than the limit of %d bytes: split it, or raise reader.limits.bytes", s.MaxBytes)
}

// intake measures an upload as it arrives.
type intake struct {
	server *server
	spool  *spool
	hash   hash.Hash
}

func (i *intake) Write(data []byte) (int, error) {
	if i.spool.size+int64(len(data)) > i.server.MaxBytes {
		return 0, i.server.tooLarge()
	}
	i.hash.Write(data)
	return i.spool.Write(data)
}

// removeUploads removes one round of the copies that are due to go: those of the given tasks, or of any.
func (s *server) removeUploads(ctx context.Context, taskIDs []string) (more bool, err error) {
	// Kafka's usual retention: until then a task that was never acknowledged may still turn up.
	const unclaimed = 7 * 24 * time.Hour
	sweep := store.UploadSweep{TaskIDs: taskIDs, Retention: s.config.UploadRetention, Unclaimed: unclaimed, Limit: actionPage}
	removed, err := s.Store.SweepUploads(ctx, sweep, func(keys []string) error { return s.Bucket.Delete(ctx, keys...) })
	return removed == sweep.Limit, err
}

// sweep applies the gateway's retention settings, and finishes deletions that were cut short.
func (s *server) sweep(ctx context.Context) (more bool, err error) {
	if more, err = s.removeUploads(ctx, nil); more || err != nil {
		return more, err
	}
	return false, s.Store.ExpireAudit(ctx, s.config.AuditRetention)
}
