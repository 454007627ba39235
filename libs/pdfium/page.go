package pdfium

// #include "bridge.h"
import "C"

import (
	"fmt"
	"image"
	"unsafe"
)

// Rect is a box in points, in the PDF's own space, where y runs upwards.
type Rect struct{ Left, Bottom, Right, Top float32 }

// Font identifies a font while its page is open.
type Font uintptr

// Char is a character of the text layer.
type Char struct {
	// Code is a code point, or half of a surrogate pair.
	Code rune
	// Run indexes Page.Runs.
	Run int32
	// Box spans the character's advance and its font's height. X and Y are its origin.
	Box  Rect
	X, Y float32
	// Generated characters are spaces and line breaks that PDFium inferred. They have only a Code.
	Generated bool
	// Unmapped characters have no Unicode value, and Code is their number in the font.
	Unmapped bool
}

// Run is what the characters of one text-showing operation share.
type Run struct {
	Font Font
	// Size is in points on the page. DX and DY are the unit vector along the baseline.
	Size, DX, DY float32
	// Length counts the characters that are not spaces.
	Length          int32
	Bold, Invisible bool
}

// Kind classifies what is drawn besides text.
type Kind int32

// The kinds of Shape.
const (
	Picture Kind = C.DM_PICTURE
	// Linework is one level or plumb line.
	Linework Kind = C.DM_LINEWORK
	// Figure is any other path, or a shading.
	Figure Kind = C.DM_FIGURE
)

// Shape is something drawn that is not text.
type Shape struct {
	Kind Kind
	// Detail counts the pixels of a Picture, or the segments of a filled Figure.
	Detail int32
	Box    Rect
	// Density is a Picture's pixels to the point.
	Density float32
}

// Each of these fails to compile unless a type has the size of its twin in C.
var (
	_ [C.sizeof_dm_char]byte  = [unsafe.Sizeof(Char{})]byte{}
	_ [C.sizeof_dm_run]byte   = [unsafe.Sizeof(Run{})]byte{}
	_ [C.sizeof_dm_shape]byte = [unsafe.Sizeof(Shape{})]byte{}
)

// Page is the open page of a Document. It and its slices are valid until the document
// opens another page, reads one of its own attachments or is closed.
type Page struct {
	// Box is the visible part of the page.
	Box Rect
	// Turns is the number of clockwise quarter turns with which the page is shown.
	Turns int
	// Chars are in the order of drawing.
	Chars  []Char
	Runs   []Run
	Shapes []Shape
	doc    *Document
}

// Page opens the page at index, from 0, in place of the one before.
func (d *Document) Page(index int) (*Page, error) {
	lock.Lock()
	defer lock.Unlock()
	if err := d.release(); err != nil {
		return nil, err
	}
	opened := C.dm_open_page(d.c, C.int(index), d.page) != 0
	if d.readErr != nil {
		return nil, d.readErr
	}
	if !opened {
		return nil, fmt.Errorf("open page %d: %w", index+1, ErrDamaged)
	}
	return &Page{
		Box: rect(d.page.box), Turns: int(d.page.rotation), doc: d,
		Chars: items[Char](d.page.chars), Runs: items[Run](d.page.runs), Shapes: items[Shape](d.page.shapes),
	}, nil
}

func items[T any](list C.dm_list) []T { return unsafe.Slice((*T)(list.items), list.count) }

func rect(r C.dm_rect) Rect {
	return Rect{float32(r.left), float32(r.bottom), float32(r.right), float32(r.top)}
}

// HideText leaves text out of what Render draws from now on, except text in the given fonts.
func (p *Page) HideText(except []Font) {
	lock.Lock()
	defer lock.Unlock()
	C.dm_hide_text(p.doc.page, (*C.uintptr_t)(unsafe.Pointer(unsafe.SliceData(except))), C.int(len(except)))
}

// IsGrey reports whether the page is known to have no colour.
func (p *Page) IsGrey() bool {
	lock.Lock()
	defer lock.Unlock()
	return C.dm_is_grey(p.doc.page) != 0
}

// View says how to draw a page.
type View struct {
	// Size is that of the whole page, in pixels, and Part is what to draw of it.
	Size image.Point
	Part image.Rectangle
	// Turns adds clockwise quarter turns to the page's own.
	Turns int
	Grey  bool
}

// Render draws the page over white, as an *image.Gray or an *image.RGBA whose origin is 0, 0.
func (p *Page) Render(view View) (image.Image, error) {
	var (
		drawn  image.Image
		pixels []byte
		stride int
	)
	bounds := image.Rectangle{Max: view.Part.Size()}
	if view.Grey {
		grey := image.NewGray(bounds)
		drawn, pixels, stride = grey, grey.Pix, grey.Stride
	} else {
		colour := image.NewRGBA(bounds)
		drawn, pixels, stride = colour, colour.Pix, colour.Stride
	}
	lock.Lock()
	defer lock.Unlock()
	if C.dm_render(p.doc.page, unsafe.Pointer(unsafe.SliceData(pixels)), C.int(bounds.Dx()), C.int(bounds.Dy()), C.int(stride), flag(view.Grey),
		C.int(view.Part.Min.X), C.int(view.Part.Min.Y), C.int(view.Size.X), C.int(view.Size.Y), C.int(view.Turns)) == 0 {
		return nil, fmt.Errorf("draw %d by %d pixels: %w", bounds.Dx(), bounds.Dy(), ErrDamaged)
	}
	return drawn, p.doc.readErr
}
