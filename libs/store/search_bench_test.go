package store_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/store"
)

var benchPages = flag.Int("pages", 100_000, "how many pages BenchmarkSearch indexes")

// madeUpWord is the word with that rank, from 0: ka, kb and so on.
func madeUpWord(rank uint64) string {
	word := []byte{'k'}
	for ; len(word) == 1 || rank > 0; rank /= 26 {
		word = append(word, 'a'+byte(rank%26))
	}
	return string(word)
}

// syntheticPages are by turns 600 Chinese characters and 350 words, from vocabularies that follow Zipf's law.
// 一丁 is the commonest Chinese word.
func syntheticPages() func(number int) string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.05, 2, 30_000)
	return func(number int) string {
		var page strings.Builder
		fmt.Fprintf(&page, "INV-%d\n", 1_000_000+number)
		for i := range 300 + number%2*50 {
			if rank := zipf.Uint64(); number%2 == 1 {
				page.WriteString(madeUpWord(rank) + " ")
			} else {
				page.WriteString(string([]rune{'一' + rune(rank%3001), '丁' + rune(rank*7%2999)}))
			}
			if i%8 == 7 {
				page.WriteString("，")
			}
		}
		return page.String()
	}
}

func BenchmarkSearch(b *testing.B) {
	db, page, number := pipetest.Postgres(b), syntheticPages(), 0
	db.Exec(b, `
		INSERT INTO docmesh_task (task_id, sent, storage_key, stated_sha256, stated_size, biz_type, file_name, batch_id,
			bulk, trace_parent, running, status, finished_at)
		SELECT n, '', n, '', 0, '', '', n / 100, false, '', false, 'SUCCESS', now() FROM generate_series(0, $1 / 5) AS n`, *benchPages)
	_, err := db.SQL.CopyFrom(b.Context(), pgx.Identifier{"docmesh_page"}, []string{"task_id", "number", "source", "text", "layout"},
		pgx.CopyFromFunc(func() ([]any, error) {
			if number++; number > *benchPages {
				return nil, nil
			}
			return []any{fmt.Sprint(number / 5), number%5 + 1, "text", page(number), []byte{}}, nil
		}))
	require.NoError(b, err)
	start := time.Now()
	indexAll(b, db)
	b.Logf("indexed %d pages in %s, into %s", *benchPages, time.Since(start).Round(time.Second),
		pipetest.Value[string](b, db, `SELECT pg_size_pretty(pg_total_relation_size('docmesh_search'))`))

	for _, c := range []struct{ name, query, batch string }{
		{"commonest character", "一", ""},
		{"commonest word", "ka", ""},
		{"four common words", "ka kb kc kd", ""},
		{"commonest word in the oldest batch", "ka", "0"},
		{"Chinese phrase", "一丁一丁一丁", ""},
		{"identifier on one page", "INV-1000007", ""},
		{"absent word", "absent", ""},
		{"absent phrase of common words", `"ka kb kc kd ke kf"`, ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			var hits store.Hits
			for b.Loop() {
				hits = searchOnce(b, db, c.query, store.Search{BatchID: c.batch, Limit: 20})
			}
			b.ReportMetric(float64(hits.Ranked), "ranked")
		})
	}
}
