package reader

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

// Input is a file, given by Path or else by Bytes.
type Input struct {
	Path  string
	Bytes []byte
	// Name only tells apart formats that are all plain text, such as CSV and Markdown.
	Name string
}

func (p *Pool) newJob(operation operation, input Input) (*job, error) {
	j := &job{request: request{Operation: operation, Name: input.Name}, timeout: p.config.ParseTimeout}
	if input.Path == "" {
		j.payload, j.request.Size = input.Bytes, len(input.Bytes)
		return j, nil
	}
	info, err := os.Stat(input.Path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", input.Path)
	}
	j.request.Path, err = filepath.Abs(input.Path)
	return j, err
}

// mostSkipped bounds the members for which a file is parsed again.
const mostSkipped = 3

// Parse extracts the text that is there. Pages that need OCR are left with Scans.
// A member that ends its worker is listed with that cause, and the file is parsed again without it.
func (p *Pool) Parse(ctx context.Context, input Input) (*document.Document, error) {
	j, err := p.newJob(opParse, input)
	if err != nil {
		return nil, err
	}
	var parsed *document.Document
	j.receive = func(_ int, doc *document.Document) { parsed = doc }
	var suspect []int
	for {
		err := p.run(ctx, j)
		switch {
		case err == nil:
			return parsed, nil
		case !endsWorker(err) || len(j.member) == 0 || len(j.request.Skip) == mostSkipped:
			return nil, err
		case fault.Is(err, fault.Timeout) && time.Since(j.entered) < j.timeout/2:
			// The other members took the time.
			return nil, err
		case fault.Is(err, fault.Crashed) && suspect == nil:
			// One death may have come from outside.
			suspect = j.member
		case fault.Is(err, fault.Crashed) && !slices.Equal(suspect, j.member):
			return nil, err
		default:
			j.request.Skip, suspect = append(j.request.Skip, skipped{j.member, fault.From(err)}), nil
		}
	}
}

// endsWorker reports whether err may stand for the death of a worker.
func endsWorker(err error) bool {
	return fault.Is(err, fault.Crashed) || fault.Is(err, fault.Timeout) || fault.Is(err, fault.TooLarge)
}

// Recognise returns one page for each scan that Parse reported for the same bytes.
// An embedded scan that cannot be drawn gives a page with only a Failure, for Document.Fill.
func (p *Pool) Recognise(ctx context.Context, input Input, scans []document.Scan) ([]document.Page, error) {
	if len(scans) == 0 {
		return nil, nil
	}
	j, err := p.newJob(opRecognise, input)
	if err != nil {
		return nil, err
	}
	pages := make([]document.Page, len(scans))
	j.request.Scans, j.timeout = scans, p.config.PageTimeout
	j.receive = func(position int, doc *document.Document) { pages[position] = doc.Pages[0] }
	embedded := slices.ContainsFunc(scans, func(scan document.Scan) bool { return len(scan.Path) > 0 })
	if err = p.run(ctx, j); len(scans) == 1 && embedded && fault.Is(err, fault.Crashed) {
		err = p.run(ctx, j) // One death may have come from outside.
	}
	switch {
	case err == nil:
		return pages, nil
	case !endsWorker(err) || !embedded && (len(scans) == 1 || !fault.Is(err, fault.TooLarge)):
		return nil, err
	case len(scans) == 1:
		return []document.Page{{Failure: fault.From(err)}}, nil
	}
	// Only one scan at a time shows which of them ended the worker.
	for i := range scans {
		page, err := p.Recognise(ctx, input, scans[i:i+1])
		if err != nil {
			return nil, err
		}
		pages[i] = page[0]
	}
	return pages, nil
}

// Read parses a file and recognises its scans, spread over the workers.
func (p *Pool) Read(ctx context.Context, input Input) (*document.Document, error) {
	doc, err := p.Parse(ctx, input)
	if err != nil {
		return nil, err
	}
	scans := doc.Scans()
	pages := make([]document.Page, len(scans))
	// Each batch opens the file again, and small batches keep all workers busy to the end.
	const batchesPerWorker = 8
	size := max(1, len(scans)/(batchesPerWorker*p.config.Workers))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(p.config.Workers)
	for start := 0; start < len(scans) && running.Err() == nil; start += size {
		group.Go(func() error {
			batch, err := p.Recognise(running, input, scans[start:min(start+size, len(scans))])
			copy(pages[start:], batch)
			return err
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err := doc.Fill(pages); err != nil {
		return nil, err
	}
	return doc, nil
}

// CheckParsers starts a worker and loads the native libraries that parsing needs.
func (p *Pool) CheckParsers(ctx context.Context) error {
	return p.run(ctx, &job{request: request{Operation: opCheckParsers}, timeout: p.config.ParseTimeout})
}

// CheckOCR does as CheckParsers, and loads the OCR engine and its models.
func (p *Pool) CheckOCR(ctx context.Context) error {
	return p.run(ctx, &job{request: request{Operation: opCheckOCR}, timeout: p.config.ParseTimeout})
}
