// Package classifier finds a file's type, extracts the text that is there, and plans the OCR of the rest.
// It reads doc-fetched, and writes doc-parsed, doc-ocr and doc-ocr-bulk.
package classifier

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/cpus"
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/part"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/source"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/task"
	"github.com/docmesh/docmesh/libs/telemetry"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Config sizes the classifier and its OCR jobs.
type Config struct {
	stage.Config `yaml:",inline"`

	JobPages  int `yaml:"job_pages"  min:"1" doc:"Most pages in one OCR job."`
	BulkPages int `yaml:"bulk_pages" min:"1" doc:"A file with more pages to recognise than this takes the bulk lane."`
}

// DefaultConfig has more workers than parsers, so that downloads overlap with parsing.
// The deadline leaves room to wait for a parser: a parse has a shorter one of its own.
func DefaultConfig() Config {
	return Config{
		Config:   stage.Config{Workers: 4 * cpus.Count(), Batch: 1, MaxMessages: 500, MaxBytes: 16 << 20, Deadline: time.Hour},
		JobPages: 4, BulkPages: 16,
	}
}

// Parser extracts the text that a file has, and lists the scans that it has besides.
type Parser interface {
	Parse(context.Context, reader.Input) (*document.Document, error)
}

type classifier struct {
	stage.Deps
	config  Config
	files   *source.Files
	parser  Parser
	version string
}

// Run classifies files until ctx ends. version identifies the parser.
func Run(ctx context.Context, deps stage.Deps, config Config, files *source.Files, parser Parser, version string) error {
	c := classifier{deps, config, files, parser, version}
	deps.Health.Insist(ctx, func(ctx context.Context) error { return deps.Store.Announce(ctx, store.Parsers, version) })
	return stage.Run(ctx, deps, deps.Broker.Config().Route().Classifier, config.Config, stage.Handler[job]{
		Decode: decode, Admit: c.lookAhead, Handle: stage.Each(c.classify),
	})
}

type job struct {
	fetched *docmeshv1.Fetched
	// unreadAt is when the run was last seen to be current, with no finished work to reuse.
	unreadAt time.Time
}

func decode(message *stage.Message[job]) error {
	bare := stage.Message[*docmeshv1.Fetched]{Record: message.Record}
	err := stage.Decode(func(fetched *docmeshv1.Fetched) bool { return fetched.GetFile().GetSha256() != "" })(&bare)
	message.TaskID, message.Run, message.Body.fetched = bare.TaskID, bare.Run, bare.Body
	return err
}

func (c classifier) classify(ctx context.Context, message *stage.Message[job]) stage.Result {
	reuse, err := c.findFinished(ctx, message)
	switch {
	case err != nil:
		return stage.Result{Err: err}
	case !reuse.Current:
		return stage.Stale()
	}
	doc, file := reuse.Document, message.Body.fetched.GetFile()
	c.Cache.CountLookup(cache.KindResult, doc != nil)
	if doc == nil {
		err := c.files.Read(ctx, file, func(path string, content []byte) (err error) {
			ctx, end := telemetry.Step(ctx, telemetry.Parse)
			defer end()
			doc, err = c.parser.Parse(ctx, reader.Input{Path: path, Bytes: content, Name: file.GetName()})
			return err
		})
		if err != nil {
			return stage.Result{Err: err}
		}
	}
	records, err := c.plan(ctx, message.Body.fetched, doc, reuse)
	return stage.Result{Outputs: records, Err: err}
}

// plan sends the parse to the writer, and its scans to OCR a few at a time.
func (c classifier) plan(ctx context.Context, fetched *docmeshv1.Fetched, doc *document.Document, reuse store.Reuse) ([]broker.Record, error) {
	packed, err := document.Pack(doc)
	if err != nil {
		return nil, err
	}
	scans := doc.Scans()
	jobs := slices.Collect(slices.Chunk(scans, c.config.JobPages))
	plan := &docmeshv1.Plan{
		Id:    fmt.Sprintf("%s/%d", part.Digest(packed), c.config.JobPages),
		Units: int32(1 + len(jobs)),
	}
	topics := c.Broker.Config().Topics
	lane := topics.OCR
	if fetched.GetBulk() || len(scans) > c.config.BulkPages {
		lane = topics.OCRBulk
	}
	summary := fmt.Sprintf("%s, pages: %d", doc.Type, len(doc.Pages))
	switch {
	case reuse.Document != nil:
		summary += ", reused from finished work on the same content"
	case len(jobs) > 0:
		summary += fmt.Sprintf(", for OCR: %d, jobs on %s: %d", len(scans), lane, len(jobs))
	}

	records, err := part.Records(ctx, topics.Parsed, &docmeshv1.Part{
		Run: fetched.GetRun(), Plan: plan, ParserVersion: c.version, OcrVersion: reuse.OCRVersion, Summary: summary,
	}, packed)
	if err != nil {
		return nil, err
	}
	id := fetched.GetRun().GetTaskId()
	for i, pages := range jobs {
		job := &docmeshv1.OcrJob{
			Version: task.Version, Run: fetched.GetRun(), File: fetched.GetFile(), Plan: plan,
			Unit: int32(i + 1), Scans: document.ScansToWire(pages),
		}
		// Each job has a key of its own, so that one long scan spreads over all replicas.
		record, err := broker.NewRecord(ctx, lane, fmt.Sprintf("%s/%d", id, job.GetUnit()), id, job)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
