package peers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/tests/bench/drivers"
	"github.com/docmesh/docmesh/tests/bench/measure"
	"github.com/docmesh/docmesh/tests/corpus"
	"github.com/docmesh/docmesh/tests/specimen"
)

func read(program string, pagesASecond int, english, chinese float64) *tally {
	return &tally{
		contender: contender{program: program, choice: tuned}, pages: pagesASecond,
		usage: measure.Usage{Wall: time.Second, CPU: time.Second}, f1: map[string]float64{"en": english, "zh": chinese},
	}
}

func among(peers ...*tally) *heat { return &heat{ours: read("docmesh", 10, 0.96, 0.98), peers: peers} }

func TestReference(t *testing.T) {
	quick, poorChinese := read("quick", 9, 0.80, 0.80), read("poor Chinese", 8, 0.97, 0.96)
	near, better := read("near", 4, 0.952, 0.975), read("better", 2, 0.98, 0.99)
	assert.Same(t, near, among(quick, poorChinese, better, near).reference())
	assert.Same(t, better, among(quick, poorChinese, better).reference())
	assert.Same(t, poorChinese, among(quick, poorChinese).reference())
	assert.Nil(t, among().reference())
}

func TestPromotion(t *testing.T) {
	slowAndGood, quickAndGood, poor, poorer := read("a", 1, 0.96, 0.98), read("b", 5, 0.96, 0.98), read("c", 9, 0.9, 0.9), read("d", 9, 0.8, 0.8)
	assert.Same(t, slowAndGood, promotion(among(slowAndGood), among(poor)))
	assert.Same(t, quickAndGood, promotion(among(quickAndGood), among(slowAndGood)))
	assert.Same(t, poor, promotion(among(poor), among(poorer)))
	assert.Nil(t, promotion(among(slowAndGood), among(quickAndGood)))
	assert.Nil(t, promotion(among(poor), among(slowAndGood)))
}

func TestVerdicts(t *testing.T) {
	var printed strings.Builder
	report := &measure.Report{Out: &printed}
	among(read("near", 5, 0.966, 0.98), read(tesseractName, 3, 0.8, 0.8)).judge(report)
	report.Close()
	assert.Contains(t, printed.String(), "| 2.00 times near, tuned (2.00 by CPU time) | met |")
	assert.Contains(t, printed.String(), "| 3.33 times Tesseract, tuned (3.33 by CPU time) | **missed** |")
	assert.Contains(t, printed.String(), "en 0.960 against 0.966 (near, tuned); zh 0.980 against 0.980 (near, tuned) | **missed** |")
}

func TestReplicasAnswerEveryFileInItsPlace(t *testing.T) {
	cache, err := install.UserCache(os.Stderr)
	require.NoError(t, err)
	o := measure.Options{Scratch: t.TempDir(), Cores: 2, Cache: cache}
	require.NoError(t, os.CopyFS(o.Scratch, drivers.Files))
	library, err := native.Find("lib/libpdfium.so")
	require.NoError(t, err)
	var files []file
	texts := []string{"first file", "second file", "third file", "fourth file", "fifth file"}
	for _, text := range texts {
		pdf, path := specimen.NewPDF(), filepath.Join(o.Scratch, text+".pdf")
		pdf.AddText(text)
		require.NoError(t, pdf.OutputFileAndClose(path))
		files = append(files, file{Item: corpus.Item{Path: path}})
	}
	peer := pythonPeer{script: "run_pdfium.py", from: install.Python, always: settings{"library": library}}
	running, err := peer.contenders(o)[1].start(t.Context(), files[:1])
	require.NoError(t, err)
	defer running.close()
	timed, err := running.read(t.Context(), append(files, file{Item: corpus.Item{Path: library}}))
	require.NoError(t, err)
	assert.Equal(t, append(texts, ""), timed.texts)
	assert.Len(t, timed.failures, 1)
	assert.Positive(t, timed.PeakBytes)

	peer.always = settings{"library": "absent.so"}
	_, err = peer.contenders(o)[1].start(t.Context(), files[:1])
	assert.ErrorContains(t, err, "absent.so")
}
