package reader

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/ocr"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func pictures(t *testing.T, widths ...int) Input {
	t.Helper()
	var members []string
	for i, width := range widths {
		members = append(members, fmt.Sprint(i, ".png"), string(parsertest.PNG(t, width, 100)))
	}
	return Input{Bytes: parsertest.Zip(t, members...)}
}

func TestReadKeepsPagesInOrderAcrossWorkers(t *testing.T) {
	t.Parallel()
	var widths []int
	for width := 100; width < 160; width++ {
		widths = append(widths, width)
	}
	doc, err := setup(t, func(c *Config) { c.Workers = 3 }).Read(t.Context(), pictures(t, widths...))
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprint(widths), fmt.Sprint(strings.Fields(doc.Text())))
	last := doc.Pages[59]
	assert.Equal(t, []any{60, "59.png", document.FromOCR, "widths", true}, []any{last.Number, last.Member, last.Source, last.Engine, last.LowConfidence})
}

func recogniseAll(t *testing.T, pool *Pool, input Input) (*document.Document, error) {
	t.Helper()
	doc, err := pool.Parse(t.Context(), input)
	require.NoError(t, err)
	pages, err := pool.Recognise(t.Context(), input, doc.Scans())
	if err != nil {
		return nil, err
	}
	return doc, doc.Fill(pages)
}

func TestEachPageHasItsOwnDeadline(t *testing.T) {
	t.Parallel()
	pool := setup(t, func(c *Config) { c.PageTimeout, c.MemoryBytes = shortTimeout, DefaultConfig().MemoryBytes })
	first := workerID(t, pool, "id")
	_, err := recogniseAll(t, pool, pictures(t, slices.Repeat([]int{slowWidth}, 10)...))
	require.NoError(t, err)
	assert.Equal(t, first, workerID(t, pool, "id"), "after a time-out, a new worker would have read them one by one")

	pool = setup(t, func(c *Config) { c.PageTimeout = watchEvery })
	_, err = recogniseAll(t, pool, Input{Bytes: parsertest.PNG(t, hangWidth, 100)})
	assert.True(t, fault.Is(err, fault.Timeout), "got %v", err)
}

func TestAMemberTooLargeToRecogniseFailsAlone(t *testing.T) {
	t.Parallel()
	doc, err := recogniseAll(t, setup(t), pictures(t, 100, greedyWidth, 200))
	require.NoError(t, err)
	assert.Equal(t, "100\n\n200", doc.Text())
	assert.Equal(t, fault.TooLarge, doc.Members[1].Error.Code)
}

func TestAMemberThatEndsItsWorkerFailsAlone(t *testing.T) {
	t.Parallel()
	// The members before the one that hangs have half of the time between them. The only page hangs.
	pool := setup(t, func(config *Config) { config.ParseTimeout, config.PageTimeout = 2*shortTimeout, watchEvery })
	inner := parsertest.Zip(t, "crash", "!crash", "b.txt", "second")
	doc, err := pool.Read(t.Context(), Input{Bytes: parsertest.Zip(t,
		"a.txt", "first", "inner.zip", string(inner), "hang", "!hang", "greedy", "!hold 300", "c.png", string(parsertest.PNG(t, hangWidth, 100)), "d.txt", "last",
	)})
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "second", "last"}, strings.Fields(doc.Text()))
	codes := map[string]fault.Code{}
	for _, member := range doc.Members {
		if member.Error != nil {
			codes[member.Path] = member.Error.Code
		}
	}
	assert.Equal(t, map[string]fault.Code{"inner.zip/crash": fault.Crashed, "hang": fault.Timeout, "greedy": fault.TooLarge, "c.png": fault.Timeout}, codes)

	_, err = pool.Parse(t.Context(), Input{Bytes: parsertest.Zip(t, "crash", "!crash")})
	assert.True(t, fault.Is(err, fault.Crashed), "nothing else is inside: %v", err)
}

func TestParsingLoadsNoEngine(t *testing.T) {
	t.Parallel()
	pool := setup(t, func(c *Config) { c.OCR.Languages = crashOnLoad })
	require.NoError(t, pool.CheckParsers(t.Context()))
	doc, err := pool.Read(t.Context(), Input{Bytes: []byte("typed")})
	require.NoError(t, err)
	assert.Equal(t, "typed", doc.Text())
}

func TestReadWithARealEngine(t *testing.T) {
	t.Parallel()
	typeface, err := opentype.Parse(goregular.TTF)
	require.NoError(t, err)
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 36, DPI: 72})
	require.NoError(t, err)
	page := image.NewGray(image.Rect(0, 0, 600, 200))
	draw.Draw(page, page.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	(&font.Drawer{Dst: page, Src: image.Black, Face: face, Dot: fixed.P(40, 100)}).DrawString("Payment is due in March")
	file, err := os.Create(filepath.Join(t.TempDir(), "scan"))
	require.NoError(t, err)
	require.NoError(t, png.Encode(file, page))
	require.NoError(t, file.Close())

	pool := setup(t, func(c *Config) { c.OCR.Engine, c.OCR.Languages = engines.Tesseract, "eng" })
	require.NoError(t, pool.CheckOCR(t.Context()))
	doc, err := pool.Read(t.Context(), Input{Path: file.Name()})
	require.NoError(t, err)
	assert.Equal(t, "Payment is due in March", doc.Text())
}

func TestAssemble(t *testing.T) {
	t.Parallel()
	raster := format.Raster{Image: image.NewGray(image.Rect(0, 0, 200, 100)), Known: []document.Line{{Text: "7", Box: document.Box{0, 0, 0.25, 0.5}}}}

	page := assemble(raster, ocr.Result{Aspect: 0.5, Rotation: 90, Lines: []document.Line{{Text: " "}}}, "engine", 0.85)
	assert.Equal(t, []any{document.FromText, "7", "", float32(2)}, []any{page.Source, page.Text, page.Engine, page.Aspect})

	found := []document.Line{{Text: "abc", Box: document.Box{0, 0.5, 1, 0.6}, Confidence: 1}, {Text: "d", Box: document.Box{0, 0.8, 1, 0.9}, Confidence: 0.6}}
	page = assemble(raster, ocr.Result{Aspect: 0.5, Rotation: 91, Lines: found}, "engine", 0.85)
	assert.Equal(t, []any{document.FromOCR, false, float32(0.5)}, []any{page.Source, page.LowConfidence, page.Aspect})
	assert.InDelta(t, 0.9, page.Confidence, 1e-6)
	assert.Contains(t, page.Lines, document.Line{Text: "7", Box: document.Box{0.5, 0, 1, 0.25}})

	page = assemble(raster, ocr.Result{Aspect: 2, Lines: found, Unread: 5}, "engine", 0.85)
	assert.InDelta(t, 0.45, page.Confidence, 1e-6)
	assert.True(t, page.LowConfidence, "half of the print was not read")
	assert.True(t, assemble(raster, ocr.Result{Aspect: 2, Unread: 9}, "engine", 0.85).LowConfidence, "none of it was read")
	raster.Known[0].Text = strings.Repeat("known ", 20)
	assert.False(t, assemble(raster, ocr.Result{Aspect: 2, Unread: 9}, "engine", 0.85).LowConfidence, "the text layer has nearly all")
}
