package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// The formats of a result.
const (
	formatJSON     = "json"
	formatText     = "text"
	formatMarkdown = "markdown"
)

func (s *server) GetResult(ctx context.Context, request *docmeshv1.GetResultRequest) (*docmeshv1.GetResultResponse, error) {
	found, err := s.result(ctx, request)
	return &docmeshv1.GetResultResponse{Result: found.Wire()}, err
}

func (s *server) result(ctx context.Context, request *docmeshv1.GetResultRequest) (result.Result, error) {
	id, format := request.GetTaskId(), cmp.Or(request.GetFormat(), formatJSON)
	if format != formatJSON && format != formatText && format != formatMarkdown {
		return result.Result{}, invalid("format is %q: want json, text or markdown", format)
	}
	pages, err := parsePages(request.GetPages())
	if err == nil && request.GetWait() != nil {
		_, err = s.awaitTask(ctx, id, request.GetWait())
	}
	if err != nil {
		return result.Result{}, err
	}
	stored, doc, err := s.Store.Result(ctx, id, pages)
	if err != nil {
		return result.Result{}, missing(err, "task", id)
	}
	if doc != nil && len(doc.Pages) == 0 && request.GetPages() != "" {
		return result.Result{}, refusal(codes.OutOfRange, "no_such_page", "the document ends before page %d", pages.First)
	}
	found := result.Of(stored.Status, stored.Summary, doc)
	found.TaskID = id
	if doc != nil && format == formatMarkdown {
		found.Text = new(doc.Markdown())
	}
	if format != formatJSON {
		found.Pages = nil
	}
	return found, nil
}

// parsePages reads "3", "2-5", "10-" or "", which is every page.
func parsePages(text string) (store.PageRange, error) {
	if text == "" {
		return store.PageRange{}, nil
	}
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 31)
	last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 31)
	if firstErr != nil || first == 0 || to != "" && (lastErr != nil || last < first) {
		return store.PageRange{}, invalid(`pages is %q: want a page or a range, counted from 1, such as "3", "2-5" or "10-"`, text)
	}
	return store.PageRange{First: int32(first), Last: int32(last)}, nil
}

func (s *server) GetFile(request *docmeshv1.GetFileRequest, stream docmeshv1.TaskService_GetFileServer) error {
	return s.withFile(stream.Context(), request.GetTaskId(), func(name string, content *io.SectionReader) error {
		const pieceBytes = 1 << 20
		for piece := (&docmeshv1.GetFileResponse{FileName: name}); ; piece = (&docmeshv1.GetFileResponse{}) {
			piece.Data = make([]byte, min(pieceBytes, content.Size()+1))
			count, readErr := content.Read(piece.Data)
			piece.Data = piece.Data[:count]
			if err := cmp.Or(unless(readErr, io.EOF), stream.Send(piece)); err != nil || errors.Is(readErr, io.EOF) {
				return err
			}
		}
	})
}

// withFile hands use a task's original file, once it is known to be the one that the task read.
func (s *server) withFile(ctx context.Context, id string, use func(name string, content *io.SectionReader) error) error {
	found, err := s.awaitTask(ctx, id, nil)
	if err != nil {
		return err
	}
	held, err := s.newSpool()
	if err != nil {
		return err
	}
	defer held.Close()
	content, err := s.Bucket.Download(ctx, found.StorageKey, s.MaxBytes, held)
	switch {
	case fault.Is(err, fault.NotFound):
		return refusal(codes.NotFound, fault.NotFound, "the file of task %s is not in the bucket", id)
	case err != nil:
		return err
	case found.SHA256 != "" && found.SHA256 != content.SHA256:
		return refusal(codes.FailedPrecondition, fault.ChecksumMismatch, "the object has changed since task %s read it", id)
	default:
		return use(path.Base(cmp.Or(found.FileName, found.StorageKey)), held.content())
	}
}
