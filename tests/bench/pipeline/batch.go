package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/corpus"
)

// inlet is where a design takes its tasks, and where its results are found.
type inlet struct {
	topic string
	// ended counts the rows whose ids start with $1, and gives the time of the last. texts gives their ids and texts.
	ended, texts string
}

var docmeshInlet = inlet{
	topic: "doc-task",
	ended: `SELECT count(finished_at), max(finished_at) FROM doc_task WHERE starts_with(task_id, $1)`,
	texts: `SELECT task_id, string_agg(text, E'\n' ORDER BY number) FROM doc_page WHERE starts_with(task_id, $1) GROUP BY task_id`,
}

// batch is a task for each of some files.
type batch struct {
	rig *rig
	inlet
	name    string
	files   []file
	records []*kgo.Record
	sent    time.Time
}

// upload puts the files into the bucket.
func (r *rig) upload(ctx context.Context, files []file) error {
	if len(files) > 1000 {
		measure.Progress("Uploading %d files", len(files))
	}
	objects := make(map[string][]byte, len(files))
	for _, f := range files {
		objects[f.key] = f.content
	}
	return r.Upload(ctx, objects)
}

// newBatch writes the messages, as an upstream system would, and sends none yet.
func (r *rig) newBatch(to inlet, files []file) *batch {
	r.batches++
	b := &batch{rig: r, inlet: to, name: fmt.Sprintf("batch%d-", r.batches), files: files}
	for i, f := range files {
		message, _ := json.Marshal(map[string]any{ // Texts and numbers always encode.
			"taskId": b.id(i), "storageKey": f.key, "bizType": f.bizType, "batchId": b.name,
			"fileSize": len(f.content), "sha256": fmt.Sprintf("%x", sha256.Sum256(f.content)),
		})
		b.records = append(b.records, &kgo.Record{Topic: to.topic, Key: []byte(b.id(i)), Value: message})
	}
	return b
}

func (b *batch) id(place int) string { return fmt.Sprint(b.name, place) }

func (b *batch) send(ctx context.Context) error {
	b.sent = time.Now()
	return b.rig.Kafka.ProduceSync(ctx, b.records...).FirstErr()
}

// await returns the time from the first message to the last row, by the row's own clock.
func (b *batch) await(ctx context.Context) (time.Duration, error) {
	var last *time.Time
	err := await(ctx, "end tasks", func() (ended int, err error) {
		err = b.rig.SQL.QueryRow(ctx, b.ended, b.name).Scan(&ended, &last)
		return len(b.files) - ended, err
	})
	if err != nil {
		return 0, err
	}
	return last.Sub(b.sent), nil
}

// outcome is what a batch took, and the mean F1 of its scans with a known text, or 0.
type outcome struct {
	wall time.Duration
	used usages
	f1   float64
}

// run sends the batch, measures the processes until it has ended, and checks the results.
func (b *batch) run(ctx context.Context, watched processes) (o outcome, err error) {
	o.used, err = watched.during(func() (err error) {
		if err = b.send(ctx); err == nil {
			o.wall, err = b.await(ctx)
		}
		return err
	})
	if err == nil {
		o.f1, err = b.check(ctx)
	}
	return o, err
}

func (b *batch) check(ctx context.Context) (f1 float64, err error) {
	rows, err := b.rig.SQL.Query(ctx, b.texts, b.name)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	texts := make(map[string]string, len(b.files))
	for rows.Next() {
		var id, text string
		if err := rows.Scan(&id, &text); err != nil {
			return 0, err
		}
		texts[id] = text
	}
	if rows.Err() != nil {
		return 0, rows.Err()
	}
	return score(b.files, func(place int) string { return texts[b.id(place)] })
}

// score fails unless every born-digital file was read exactly, no broken one was read, and scans gave their text.
func score(files []file, textOf func(place int) string) (f1 float64, err error) {
	const leastF1 = 0.5
	var scans float64
	for i, f := range files {
		switch text := textOf(i); {
		case f.scanned == 0 && !sameButForSpaces(text, f.text):
			return 0, fmt.Errorf("%s was read as %.200q, but holds %.200q", f.key, text, f.text)
		case f.scanned > 0 && f.text != "":
			scans++
			f1 += corpus.F1(corpus.Tokens(text, f.language), corpus.Tokens(f.text, f.language))
		}
	}
	if scans > 0 && f1 < leastF1*scans {
		return 0, fmt.Errorf("the scans were read with an F1 of only %.2f", f1/scans)
	}
	return f1 / max(scans, 1), nil
}

func sameButForSpaces(a, b string) bool {
	return slices.Equal(strings.Fields(a), strings.Fields(b))
}
