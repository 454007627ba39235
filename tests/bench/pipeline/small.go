package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/localstack"
)

// smallBurst races on files so small that the cost of moving them counts.
func smallBurst(ctx context.Context, r *rig) error {
	a := newAuthor()
	files := repeat(r.sized(20_000, 100), func(place int) file { return a.small(place, pageLines) })
	if err := errors.Join(a.err, r.upload(ctx, files), r.services.Start(ctx, localstack.Services...)); err != nil {
		return err
	}
	// Twice the cores, so that downloads overlap with parsing.
	peer, err := r.peer(ctx, 2*r.Cores)
	if err != nil {
		return err
	}
	// Java's compiler needs thousands of files.
	ours, part := r.pipeline(), files[:len(files)/4]
	if err := r.race(ctx, part, files, ours, peer); err != nil {
		return err
	}
	r.Section("A burst of small files")
	r.Say("%d distinct born-digital files of one or two pages, 300 words to a page: half PDF, two fifths Word, the rest plain text. "+
		"The time runs from the first message to the last row, and every text is checked.", len(files))
	r.raceTable(files, ours, peer)

	again, indexing, err := r.sendTwice(ctx, part)
	if err != nil {
		return err
	}
	r.Say("CPU milliseconds for each file. The last row sends %d files that docmesh has read before, at %.0f a second.",
		len(part), float64(len(part))/again.wall().Seconds())
	columns := slices.Concat([]localstack.Name{fetcher, classifier, writer, java}, localstack.Servers)
	row := func(c *contender, count int) []string {
		each := func(names ...localstack.Name) string {
			return fmt.Sprintf("%.2f", 1000*c.cpu(names...).Seconds()/float64(count))
		}
		return append([]string{c.name, each(slices.Concat(c.own, localstack.Servers)...)}, repeat(len(columns), func(i int) string {
			if !slices.Contains(slices.Concat(c.own, localstack.Servers), columns[i]) {
				return ""
			}
			return each(columns[i])
		})...)
	}
	r.Table(append([]string{"", "All"}, repeat(len(columns), func(i int) string { return string(columns[i]) })...),
		row(ours, len(files)), row(peer, len(files)), row(again, len(part)))
	r.Say("The peer stores a file's text in one row. docmesh also stores lines, boxes, a timeline and an outcome, and keeps a search index. "+
		"Most of the indexing comes after the last row and is not counted above: it takes %s ms of CPU a page.", milliseconds(indexing))
	r.judge("Burst of small files", "twice the Java consumer", times(ours.speedOver(peer)), ours.speedOver(peer) >= 2)
	return nil
}

// sendTwice measures the index's catching up after some files, for each page, and then the same files again.
func (r *rig) sendTwice(ctx context.Context, files []file) (again *contender, indexing time.Duration, err error) {
	const look = 4 * time.Second
	if _, err := r.newBatch(docmeshInlet, files).run(ctx, nil); err != nil {
		return nil, 0, err
	}
	before, err := r.unindexed(ctx)
	if err != nil {
		return nil, 0, err
	}
	var after int
	used, err := r.running().during(func() (err error) {
		health.Sleep(ctx, look)
		after, err = r.unindexed(ctx)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	again = r.pipeline()
	o, err := again.run(ctx, files)
	again.name = "docmesh, the same files again"
	again.add(o)
	return again, used.cpu(writer, localstack.Postgres) / time.Duration(max(1, before-after)), err
}
