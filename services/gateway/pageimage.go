package gateway

import (
	"context"
	"errors"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/result"
	"github.com/docmesh/docmesh/libs/store"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

func (s *server) GetPageImage(ctx context.Context, request *docmeshv1.GetPageImageRequest) (*docmeshv1.GetPageImageResponse, error) {
	id, number := request.GetTaskId(), request.GetPage()
	if number < 1 {
		return nil, invalid("page is %d: pages count from 1", number)
	}
	task, doc, err := s.Store.Result(ctx, id, store.PageRange{First: number, Last: number})
	switch {
	case err != nil:
		return nil, missing(err, "task", id)
	case doc == nil:
		return nil, noText(result.Of(task.Status, task.Summary, nil))
	case len(doc.Pages) == 0:
		return nil, refusal(codes.OutOfRange, "no_such_page", "the document ends before page %d", number)
	case doc.Pages[0].Origin == nil:
		return nil, refusal(codes.FailedPrecondition, "no_layout", "page %d has no fixed layout, so it has no image", number)
	}
	// The copy takes room in the temporary folder, as any transfer does.
	place, err := s.newSpool()
	if err != nil {
		return nil, err
	}
	defer place.Close()

	var picture reader.Picture
	err = s.Files.Use(ctx, &docmeshv1.File{StorageKey: task.StorageKey, Sha256: task.SHA256}, func(path string) (err error) {
		picture, err = s.Reader.Draw(ctx, reader.Input{Path: path, Name: task.FileName}, doc.Pages[0])
		return err
	})
	return &docmeshv1.GetPageImageResponse{Jpeg: picture.JPEG, TextOmitted: picture.TextOmitted}, whyNoImage(ctx, err)
}

func whyNoImage(ctx context.Context, err error) error {
	switch failure := fault.From(err); {
	case errors.Is(err, format.ErrUnavailable):
		zerolog.Ctx(ctx).Warn().Err(err).Msg("a page cannot be drawn")
		return refusal(codes.FailedPrecondition, "cannot_draw",
			"this gateway cannot draw the page: PDFium is missing, or no worker process starts; its log has the cause")
	case failure == nil:
		return err
	case failure.Code == fault.NotFound:
		return refusal(codes.NotFound, failure.Code, "the page has no image, since its file is no longer in the bucket")
	default:
		return refusal(codes.FailedPrecondition, failure.Code, "the page has no image: %s", failure.Message)
	}
}
