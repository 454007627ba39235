package pdfium

// #include "bridge.h"
import "C"

import (
	"fmt"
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
