package ppocr

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/docmesh/docmesh/libs/inference/onnxruntime"
	"github.com/docmesh/docmesh/libs/inference/openvino"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/ocrtest"
)

func loadModels(t *testing.T) *models.Set {
	t.Helper()
	set, err := models.Load(ocrtest.ModelsDir())
	require.NoError(t, err)
	return set
}

func TestEngine(t *testing.T) {
	runtime, err := openvino.New()
	require.NoError(t, err)
	engine, err := New(runtime, loadModels(t), 1)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	read := func(t *testing.T, page image.Image) []string {
		t.Helper()
		return ocrtest.Texts(ocrtest.Read(t, engine, page))
	}
	first := ocrtest.Read(t, engine, ocrtest.Letter(t, ocrtest.English))

	ocrtest.Suite(t, engine)

	t.Run("a page set in columns stays as it is", func(t *testing.T) {
		page := ocrtest.Sheet(320, 520, color.White)
		for i, text := range ocrtest.Chinese {
			writeDown(t, page, 230-60*i, 60, text)
		}
		for _, turn := range []float64{0, 90} {
			result := ocrtest.Read(t, engine, ocrtest.Turn(page, turn))
			assert.ElementsMatch(t, ocrtest.Chinese, ocrtest.Texts(result))
			assert.InDelta(t, 0, math.Remainder(result.Rotation+turn, 360), 1)
		}
	})

	t.Run("a column and sideways labels on an upright page", func(t *testing.T) {
		page := ocrtest.Sheet(820, 320, color.White)
		draw.Draw(page, page.Rect, ocrtest.Letter(t, ocrtest.English), image.Point{}, draw.Src)
		writeDown(t, page, 620, 60, "购买方")
		for i, text := range []string{"Annual sales", "Net income"} {
			label := ocrtest.Sheet(220, 50, color.White)
			ocrtest.NewPen(t, 28).Write(label, 10, 35, text)
			draw.Draw(page, page.Rect.Add(image.Pt(690+60*i, 40)), ocrtest.Turn(label, float64(90+180*i)), image.Point{}, draw.Src)
		}
		assert.ElementsMatch(t, append([]string{"购买方", "Annual sales", "Net income"}, ocrtest.English...), read(t, page))
	})

	t.Run("a narrow gutter parts the columns", func(t *testing.T) {
		page, pen := ocrtest.Sheet(620, 240, color.White), ocrtest.NewPen(t, 24)
		var want []string
		for row := range 5 {
			x := 20
			for column := range 2 {
				text := string([]rune(ocrtest.Chinese[(row+column)%3])[:11])
				x, want = pen.Write(page, x, 50+36*row, text)+20, append(want, text)
			}
		}
		assert.ElementsMatch(t, want, read(t, page))
	})

	t.Run("light print on a dark page", func(t *testing.T) {
		page := ocrtest.Letter(t, ocrtest.English)
		for i := range page.Pix {
			if i%4 != 3 {
				page.Pix[i] = 255 - page.Pix[i]
			}
		}
		assert.Equal(t, ocrtest.English, read(t, page))
	})

	t.Run("faint print is not taken for a blank page", func(t *testing.T) {
		page := ocrtest.Letter(t, ocrtest.English)
		for i := range page.Pix {
			page.Pix[i] = 255 - (255-page.Pix[i])/7
		}
		assert.Equal(t, ocrtest.English, read(t, page))
	})

	t.Run("rare and accented characters get past the shortlist", func(t *testing.T) {
		lines := []string{"Großmann café in Łódź", "Signed on Monday by 王", "臺灣與繁體字"}
		page := ocrtest.Letter(t, lines[1:])
		ocrtest.NewFontPen(t, goregular.TTF, 30).Write(page, 40, 170, lines[0])
		assert.ElementsMatch(t, lines, read(t, page))
	})

	t.Run("a long receipt keeps every line across its tiles", func(t *testing.T) {
		page, pen := ocrtest.Sheet(200, 6000, color.White), ocrtest.NewPen(t, 16)
		var want []string
		for y := 40; y < 6000; y += 131 {
			want = append(want, fmt.Sprint("Item number ", y))
			pen.Write(page, 10, y, want[len(want)-1])
		}
		assert.Equal(t, want, read(t, page))
	})

	t.Run("a huge page keeps its small print beside a large title", func(t *testing.T) {
		page := image.NewGray(image.Rect(0, 0, 7000, 5000))
		draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
		ocrtest.NewPen(t, 240).Write(page, 200, 400, "General arrangement plan")
		ocrtest.NewPen(t, 18).Write(page, 6500, 4900, ocrtest.English[2])
		assert.Equal(t, []string{"General arrangement plan", ocrtest.English[2]}, read(t, page))
	})

	t.Run("a very long line loses nothing", func(t *testing.T) {
		page, text := ocrtest.Sheet(4200, 60, color.White), strings.Repeat(ocrtest.English[0]+" ", 12)
		ocrtest.NewPen(t, 20).Write(page, 10, 35, text)
		assert.ElementsMatch(t, strings.Fields(text), strings.Fields(strings.Join(read(t, page), " ")))
	})

	readsImperfectScans(t, engine)

	t.Run("earlier pages change nothing", func(t *testing.T) {
		assert.Equal(t, first, ocrtest.Read(t, engine, ocrtest.Letter(t, ocrtest.English)))
	})
}

func writeDown(t *testing.T, page draw.Image, x, y int, text string) {
	t.Helper()
	pen := ocrtest.NewPen(t, 30)
	for i, character := range []rune(text) {
		pen.Write(page, x, y+33*i, string(character))
	}
}

func TestONNXRuntimeWithASeparateDictionary(t *testing.T) {
	set := loadModels(t)
	classes := loadGraphs(t).classes
	set.Dictionary = classes[1 : len(classes)-1]
	runtime, err := onnxruntime.New()
	require.NoError(t, err)
	engine, err := New(runtime, set, 1)
	require.NoError(t, err)
	defer func() { require.NoError(t, engine.Close()) }()

	lines := []string{ocrtest.English[0], ocrtest.Chinese[0]}
	require.Equal(t, lines, ocrtest.Texts(ocrtest.Read(t, engine, ocrtest.Turn(ocrtest.Letter(t, lines), 180))))
}

func TestBlankPageWithGrainAndDustRunsNoModel(t *testing.T) {
	page, random := image.NewGray(image.Rect(0, 0, 1200, 1600)), rand.New(rand.NewPCG(1, 1))
	for i := range page.Pix {
		page.Pix[i] = byte(min(225+7*random.NormFloat64(), 255))
	}
	for i := range 40 {
		page.Set(29*i, 37*i, color.Black)
	}
	withoutModels := &Engine{}
	require.Empty(t, ocrtest.Read(t, withoutModels, page).Lines)
}

func TestWrongFilesAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*models.Set){
		"not a whole ONNX model": func(set *models.Set) { set.Recogniser = set.Recogniser[:1<<20] },
		"not laid out like":      func(set *models.Set) { set.Recogniser = set.Detector },
		"belong together":        func(set *models.Set) { set.Dictionary = []string{"a"} },
	} {
		set := loadModels(t)
		spoil(set)
		_, err := New(openvino.Runtime{}, set, 1)
		assert.ErrorContains(t, err, want)
	}
}

func TestTilesCoverEachPixelOnce(t *testing.T) {
	for length := 1.0; length < 20_000; length *= 1.07 {
		covered, s := 0, newSide(length, 0.9, 8)
		for _, tile := range s.tiles {
			require.Equal(t, covered, tile.from)
			require.LessOrEqual(t, tile.to, tile.start+tile.size)
			require.LessOrEqual(t, tile.size, tileSide)
			covered = tile.to
		}
		require.Equal(t, s.length, covered)
		require.Less(t, length*s.scale, float64(s.length))
	}
}
