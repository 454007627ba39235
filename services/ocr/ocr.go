// Package ocr recognises pages. It reads doc-ocr and doc-ocr-bulk in turn, and writes doc-parsed.
package ocr

import (
	"context"
	"fmt"
	"time"

	"github.com/docmesh/docmesh/libs/cpus"
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/part"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Config sizes the OCR service.
type Config struct {
	stage.Config `yaml:",inline"`

	DiskBytes int64 `yaml:"disk_bytes" min:"0" doc:"Bytes of recently used files to keep in the temporary folder."`
}

// DefaultConfig holds few jobs, since each takes seconds. One worker more than there are
// engines keeps the next job's file ready.
func DefaultConfig() Config {
	workers := cpus.Count() + 1
	return Config{
		Config:    stage.Config{Workers: workers, Batch: 1, MaxMessages: 8 * workers, MaxBytes: 8 << 20, Deadline: time.Hour},
		DiskBytes: 4 << 30,
	}
}

// Recogniser reads scans, and returns a page for each.
type Recogniser interface {
	Recognise(context.Context, reader.Input, []document.Scan) ([]document.Page, error)
}

type service struct {
	stage.Deps
	files      *source.Files
	recogniser Recogniser
	version    string
}

// Run recognises pages until ctx ends. version identifies the recogniser.
func Run(ctx context.Context, deps stage.Deps, config Config, files *source.Files, recogniser Recogniser, version string) error {
	s := service{deps, files, recogniser, version}
	deps.Health.Insist(ctx, func(ctx context.Context) error { return deps.Store.Announce(ctx, store.OCR, version) })
	return stage.Run(ctx, deps, deps.Broker.Config().Route().OCR, config.Config, stage.Handler[*docmeshv1.OcrJob]{
		Decode: stage.Decode(func(job *docmeshv1.OcrJob) bool {
			return job.GetFile().GetSha256() != "" && len(job.GetScans()) > 0 && job.GetUnit() > 0 && job.GetUnit() < job.GetPlan().GetUnits()
		}),
		Handle: stage.Each(s.handle),
	})
}

func (s service) handle(ctx context.Context, message *stage.Message[*docmeshv1.OcrJob]) stage.Result {
	switch current, err := s.Store.Current(ctx, message.Run); {
	case err != nil:
		return stage.Result{Err: err}
	case !current:
		return stage.Stale()
	}
	job := message.Body
	pages, cached, err := s.recognise(ctx, job.GetFile(), document.ScansFromWire(job.GetScans()))
	if err != nil {
		return stage.Result{Err: err}
	}
	packed, err := document.Pack(&document.Document{Pages: pages})
	if err != nil {
		return stage.Result{Err: err}
	}
	records, err := part.Records(ctx, s.Broker.Config().Topics.Parsed, &docmeshv1.Part{
		Run: job.GetRun(), Plan: job.GetPlan(), Unit: job.GetUnit(), OcrVersion: s.version,
		Summary: fmt.Sprintf("job %d of %d, pages: %d, from the cache: %d", job.GetUnit(), job.GetPlan().GetUnits()-1, len(pages), cached),
	}, packed)
	return stage.Result{Outputs: records, Err: err}
}

// recognise takes what pages it can from the cache, and reads the file only for the rest.
func (s service) recognise(ctx context.Context, file *docmeshv1.File, scans []document.Scan) (pages []document.Page, cached int, err error) {
	key := func(scan document.Scan) string {
		return fmt.Sprint(file.GetSha256(), "/", s.version, "/", scan.Path, scan.Index, scan.Inline)
	}
	pages = make([]document.Page, len(scans))
	var (
		missing []document.Scan
		places  []int
	)
	for i, scan := range scans {
		if packed, found := s.Cache.Pages.Get(ctx, key(scan)); found {
			if one, err := document.Unpack(packed); err == nil && len(one.Pages) == 1 {
				pages[i] = one.Pages[0]
				continue
			}
		}
		missing, places = append(missing, scan), append(places, i)
	}
	if len(missing) == 0 {
		return pages, len(pages), nil
	}
	return pages, len(scans) - len(missing), s.files.Use(ctx, file, func(path string) error {
		reading, end := telemetry.Step(ctx, telemetry.OCR)
		recognised, err := s.recogniser.Recognise(reading, reader.Input{Path: path, Name: file.GetName()}, missing)
		end()
		if err != nil {
			return err
		}
		for i, page := range recognised {
			if pages[places[i]] = page; page.Failure != nil {
				continue
			}
			packed, err := document.Pack(&document.Document{Pages: recognised[i : i+1]})
			if err != nil {
				return err
			}
			s.Cache.Pages.Put(ctx, key(missing[i]), packed)
		}
		return nil
	})
}
