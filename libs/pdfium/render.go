package pdfium

// #include "bridge.h"
import "C"

import (
	"fmt"
	"image"
	"unsafe"
)

// HideText leaves text out of what Render draws from now on, except text in the given fonts.
func (p *Page) HideText(except []Font) {
	lock.Lock()
	defer lock.Unlock()
	C.dm_hide_text(p.doc.page, (*C.uintptr_t)(unsafe.Pointer(unsafe.SliceData(except))), C.int(len(except)))
}

// IsSeal tells coloured strokes, on a clear or pale ground, from a patch, which is there to hide or
// correct what is under it. Each pixel has three colours and then its alpha.
func IsSeal(pixels []byte) bool {
	return C.dm_is_seal((*C.uchar)(unsafe.SliceData(pixels)), C.size_t(len(pixels)/4)) != 0
}

// ThinSeals makes Render show what lies under the picture of a seal, as it would under real ink.
func (p *Page) ThinSeals() {
	lock.Lock()
	defer lock.Unlock()
	C.dm_thin_seals(p.doc.c, p.doc.page)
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
	// Fields adds the fields of a form, once Annotations has listed them.
	Fields bool
	// Plain, if set, allows a shortcut that is several times faster for a page of pictures at
	// their own resolution. It copies their pixels, ignoring masks, clipping and stencil
	// colours, so its result is used only if Plain accepts it.
	Plain func(pixels []byte) bool
}

// Render draws the page over white, as an *image.Gray or an *image.RGBA whose origin is 0, 0.
func (p *Page) Render(view View) (image.Image, error) {
	var (
		drawn  image.Image
		pixels []byte
	)
	bounds := image.Rectangle{Max: view.Part.Size()}
	c := C.dm_view{
		left: C.int(view.Part.Min.X), top: C.int(view.Part.Min.Y), width: C.int(bounds.Dx()), height: C.int(bounds.Dy()),
		page_width: C.int(view.Size.X), page_height: C.int(view.Size.Y), turns: C.int(view.Turns),
	}
	if view.Grey {
		grey := image.NewGray(bounds)
		drawn, pixels, c.depth = grey, grey.Pix, 1
	} else {
		colour := image.NewRGBA(bounds)
		drawn, pixels, c.depth = colour, colour.Pix, 4
	}
	target := (*C.uchar)(unsafe.SliceData(pixels))
	lock.Lock()
	defer lock.Unlock()
	if view.Fields {
		c.form = C.uintptr_t(uintptr(p.doc.c.form))
	}
	var pasted C.int
	if view.Plain != nil {
		pasted = C.dm_paste(p.doc.page, &c, target)
	}
	if pasted > 0 && view.Plain(pixels) {
		return drawn, p.doc.readErr
	}
	if pasted < 0 || C.dm_render(p.doc.page, &c, target) == 0 {
		return nil, fmt.Errorf("draw %d by %d pixels: %w", bounds.Dx(), bounds.Dy(), ErrDamaged)
	}
	return drawn, p.doc.readErr
}
