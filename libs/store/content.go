package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/docmesh/docmesh/libs/document"
)

// A stored document is an outline in its task's row, and a row for each page with the text in the open.

type pageRow struct {
	taskID       string
	number       int
	source, text string
	layout       []byte
}

func splitDocument(taskID string, doc *document.Document) (outline []byte, pages []pageRow, err error) {
	bare := *doc
	bare.Pages = nil
	if outline, err = document.Pack(&bare); err != nil {
		return nil, nil, err
	}
	for _, page := range doc.Pages {
		text := page.Text
		page.Text = ""
		layout, err := document.Pack(&document.Document{Pages: []document.Page{page}})
		if err != nil {
			return nil, nil, err
		}
		pages = append(pages, pageRow{taskID, page.Number, string(page.Source), text, layout})
	}
	return outline, pages, nil
}

// contentColumns selects, for joinDocument, the content of the task row t. One statement sees one result whole.
const contentColumns = `t.outline,
	ARRAY(SELECT text FROM docmesh_page p WHERE p.task_id = t.task_id ORDER BY number),
	ARRAY(SELECT layout FROM docmesh_page p WHERE p.task_id = t.task_id ORDER BY number)`

func joinDocument(outline []byte, texts []string, layouts [][]byte) (*document.Document, error) {
	doc, err := document.Unpack(outline)
	if err != nil {
		return nil, err
	}
	for i, layout := range layouts {
		one, err := document.Unpack(layout)
		if err != nil {
			return nil, err
		}
		if len(one.Pages) != 1 {
			return nil, errors.New("a stored page is damaged")
		}
		one.Pages[0].Text = texts[i]
		doc.Pages = append(doc.Pages, one.Pages[0])
	}
	return doc, nil
}

func replacePages(ctx context.Context, tx pgx.Tx, endings []encodedEnding) error {
	var (
		outdated []string
		pages    []pageRow
	)
	for _, ending := range endings {
		if ending.Status.HasText() && ending.task.Status.HasText() {
			outdated = append(outdated, ending.Run.TaskID)
		}
		pages = append(pages, ending.pages...)
	}
	if len(outdated) > 0 {
		if _, err := tx.Exec(ctx, `DELETE FROM docmesh_page WHERE task_id = ANY($1)`, outdated); err != nil {
			return err
		}
	}
	// Not COPY: a client that froze during one would not count as idle, and so would keep its locks.
	const pagesAtOnce = 250
	for some := range slices.Chunk(pages, pagesAtOnce) {
		_, err := tx.Exec(ctx, `
			INSERT INTO docmesh_page (task_id, number, source, text, layout)
			SELECT * FROM unnest($1::text[], $2::int[], $3::text[], $4::text[], $5::bytea[])`,
			column(some, func(p pageRow) string { return p.taskID }), column(some, func(p pageRow) int { return p.number }),
			column(some, func(p pageRow) string { return p.source }), column(some, func(p pageRow) string { return p.text }),
			column(some, func(p pageRow) []byte { return p.layout }))
		if err != nil {
			return err
		}
	}
	return nil
}

// Component is a part of the pipeline whose version decides whether finished work can be reused.
type Component string

// The components that announce their versions.
const (
	Parsers Component = "parsers"
	OCR     Component = "ocr"
)

// Announce records the version that a starting service runs, for services that cannot work it out.
func (s *Store) Announce(ctx context.Context, component Component, version string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO docmesh_component VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = excluded.version`,
		component, version)
	return describe("announce the version of "+string(component), err)
}

// Reuse is what the classifier learns before it parses.
type Reuse struct {
	// Current is false if the run may no longer write.
	Current bool
	// Document, if not nil, is a finished reading of the same bytes by the same parsers and the present OCR.
	Document   *document.Document
	OCRVersion string
}

// finishedLike selects finished work on the content of the task row named asking, by the parsers in $3.
const finishedLike = `
	SELECT task_id, outline, ocr_version FROM docmesh_task
	WHERE file_sha256 = asking.file_sha256 AND parser_version = $3 AND outline IS NOT NULL AND extension = asking.extension
		AND (ocr_version IS NULL OR ocr_version = (SELECT version FROM docmesh_component WHERE name = $4))
	LIMIT 1`

// Unread returns those of the runs that may write, and for which FindFinished would find no work.
func (s *Store) Unread(ctx context.Context, runs []Run, parserVersion string) ([]Run, error) {
	unread, err := collect(ctx, s.pool, pgx.RowToStructByPos[Run], `
		SELECT asking.task_id, asking.run FROM docmesh_task asking LEFT JOIN LATERAL (`+finishedLike+`) t ON true
		WHERE asking.task_id = ANY($1) AND (asking.task_id, asking.run) IN (SELECT * FROM unnest($1::text[], $2::int[]))
			AND asking.running AND t.task_id IS NULL`,
		column(runs, func(r Run) string { return r.TaskID }), column(runs, func(r Run) int32 { return r.Number }), parserVersion, OCR)
	return unread, describe("look for finished work", err)
}

// FindFinished looks for finished work on the verified content of run's task.
func (s *Store) FindFinished(ctx context.Context, run Run, parserVersion string) (Reuse, error) {
	var (
		reuse   = Reuse{Current: true}
		outline []byte
		texts   []string
		layouts [][]byte
	)
	err := s.pool.QueryRow(ctx, `
		SELECT coalesce(t.ocr_version, ''), `+contentColumns+`
		FROM docmesh_task asking LEFT JOIN LATERAL (`+finishedLike+`) t ON true
		WHERE asking.task_id = $1 AND asking.run = $2 AND asking.running`,
		run.TaskID, run.Number, parserVersion, OCR).Scan(&reuse.OCRVersion, &outline, &texts, &layouts)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Reuse{}, nil
	case err == nil && outline != nil:
		reuse.Document, err = joinDocument(outline, texts, layouts)
	}
	if err != nil {
		return Reuse{}, fmt.Errorf("look for finished work: %w", err)
	}
	return reuse, nil
}
