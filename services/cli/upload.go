package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"google.golang.org/grpc/status"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
	"github.com/docmesh/docmesh/services/gateway"
)

const (
	// roundFiles are hashed, looked up and uploaded together.
	roundFiles = 500
	pieceBytes = 1 << 20
)

// measured is a file with its task's id.
type measured struct {
	input
	taskID, sha256 string
	size           int64
}

// sendFiles uploads the files that the gateway does not have yet. If the batch is fresh, it has none.
func (s *submission) sendFiles(ctx context.Context, inputs []input, fresh bool) (all []sent, err error) {
	bar := s.newProgress("Sending", "files", int64(len(inputs)))
	defer bar.close()
	if s.orderKey != "" {
		s.parallel = 1
	}
	for round := range slices.Chunk(inputs, roundFiles) {
		var files []measured
		err := inOrder(ctx, round, runtime.GOMAXPROCS(0), s.measure, func(file measured) error {
			files = append(files, file)
			return nil
		})
		accepted := map[string]bool{}
		if err == nil && !fresh {
			accepted, err = s.findAccepted(ctx, files)
		}
		if err != nil {
			return nil, err
		}
		s.earlier += len(accepted)
		err = inOrder(ctx, files, s.parallel, func(ctx context.Context, file measured) (one sent, err error) {
			one = sent{path: file.path, taskID: file.taskID, failure: file.failure}
			if one.failure == nil && !accepted[file.taskID] {
				one.failure, err = s.upload(ctx, file)
			}
			bar.advance(1, failures(one.result().Status))
			return one, err
		}, func(one sent) error {
			all = append(all, one)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// measure gives a file an id that stays the same for as long as the batch, the path and the content do.
func (s *submission) measure(_ context.Context, in input) (measured, error) {
	file := measured{input: in}
	if in.failure != nil {
		return file, nil
	}
	content, err := s.fingerprint(&file)
	file.taskID, file.failure = gateway.DeriveID(s.batch, s.bizType, absolute(in.path), content), unreadable(err)
	return file, nil
}

func (s *submission) fingerprint(file *measured) (string, error) {
	opened, err := os.Open(file.path)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return "", err
	}
	if file.size = info.Size(); file.size > s.settings.Reader.Limits.Bytes {
		// The gateway will most likely refuse it by its size, which should not wait for it to be read.
		return fmt.Sprint(file.size, info.ModTime().UnixNano()), nil
	}
	hash := sha256.New()
	_, err = io.Copy(hash, opened)
	file.sha256 = hex.EncodeToString(hash.Sum(nil))
	return file.sha256, err
}

func (s *submission) findAccepted(ctx context.Context, files []measured) (map[string]bool, error) {
	request := &docmeshv1.FindAcceptedRequest{}
	for _, file := range files {
		request.TaskIds = append(request.TaskIds, file.taskID)
	}
	found, err := insist(ctx, s.client, func() (*docmeshv1.FindAcceptedResponse, error) { return s.tasks.FindAccepted(ctx, request) })
	accepted := map[string]bool{}
	for _, id := range found.GetTaskIds() {
		accepted[id] = true
	}
	return accepted, err
}

// upload returns a failure that is the file's own, or else an error that the other files would share.
func (s *submission) upload(ctx context.Context, file measured) (*fault.Error, error) {
	_, err := insist(ctx, s.client, func() (*docmeshv1.UploadResponse, error) { return s.stream(ctx, file) })
	switch reason := gateway.Reason(err); {
	case fault.From(err) != nil:
		return fault.From(err), nil
	case reason == fault.ChecksumMismatch:
		return fault.New(reason, "the file changed while it was being sent: submit it again"), nil
	case reason == fault.TooLarge || reason == fault.Conflict || reason == fault.InvalidTask:
		return fault.New(reason, "%s", status.Convert(err).Message()), nil
	default:
		return nil, err
	}
}

func (s *submission) stream(ctx context.Context, file measured) (*docmeshv1.UploadResponse, error) {
	opened, err := os.Open(file.path)
	if err != nil {
		return nil, unreadable(err)
	}
	defer opened.Close()
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	stream, err := s.tasks.Upload(ctx)
	if err != nil {
		return nil, err
	}
	piece := &docmeshv1.UploadRequest{
		TaskId: file.taskID, FileName: file.name, Sha256: file.sha256, FileSize: file.size,
		BizType: s.bizType, BatchId: s.batch, Priority: s.priority(), OrderKey: s.orderKey,
	}
	for ; ; piece = (&docmeshv1.UploadRequest{}) {
		data := make([]byte, min(pieceBytes, file.size+1))
		count, err := io.ReadFull(opened, data)
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return nil, unreadable(err)
		}
		// If sending fails, the gateway has answered already, and the answer says why.
		if piece.Data = data[:count]; stream.Send(piece) != nil || last {
			return stream.CloseAndRecv()
		}
	}
}
