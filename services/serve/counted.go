package serve

import (
	"context"
	"os"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/reader"
)

// countedPool counts the bytes and pages that a stage reads, from which `docmesh plan` gets its times per page.
type countedPool struct{ *reader.Pool }

func (p countedPool) Parse(ctx context.Context, input reader.Input) (*document.Document, error) {
	if input.Path == "" {
		activity.Count(ctx, activity.Bytes, int64(len(input.Bytes)))
	} else if info, err := os.Stat(input.Path); err == nil {
		activity.Count(ctx, activity.Bytes, info.Size())
	}
	doc, err := p.Pool.Parse(ctx, input)
	if err == nil {
		activity.Count(ctx, activity.Pages, int64(len(doc.Pages)))
		activity.Count(ctx, activity.Scans, int64(len(doc.Scans())))
	}
	return doc, err
}

func (p countedPool) Recognise(ctx context.Context, input reader.Input, scans []document.Scan) ([]document.Page, error) {
	pages, err := p.Pool.Recognise(ctx, input, scans)
	activity.Count(ctx, activity.Recognised, int64(len(pages)))
	return pages, err
}
