package pdfium

// #include "bridge.h"
import "C"

// Annotation is something laid over a page: a form field, a note, a stamp or an attached file.
type Annotation struct {
	Box Rect
	// Text is the value of a field or the wording of a free-text note.
	Text string
	// Ticked is set on a check box or radio button that is on.
	Ticked bool
	// Stamp is set where the appearance is a drawing of any kind, which may show text.
	Stamp bool
	// Field is set on the fields of a form, signatures and buttons among them. Render draws these only if asked.
	Field bool
	// File is set on an attached file. It is readable while the page is open.
	File  *Attachment
	index C.int
}

// Annotations lists what a viewer shows over the page, leaving out links and markup. It hides password fields.
func (p *Page) Annotations() []Annotation {
	// From PDFium's fpdf_annot.h and fpdf_formfill.h.
	const (
		freeText, stamp, file, widget, watermark = 3, 13, 17, 20, 24
		hidden, noView                           = 2, 32
		button, checkBox, radio, list, signature = 1, 2, 3, 5, 7
		password                                 = 1 << 13
	)
	lock.Lock()
	defer lock.Unlock()
	var found []Annotation
	doc, page := p.doc, p.doc.page
	for index := C.int(0); index < page.annotations; index++ {
		var c C.dm_annotation
		if index = C.dm_annotation_at(doc.c, page, index, &c); index == page.annotations || c.flags&(hidden|noView) != 0 {
			continue
		}
		annotation := Annotation{Box: rect(c.box), Field: c.subtype == widget, index: index}
		text := func(what C.int) string { return doc.text(page, what, index, nil) }
		// Merging PDFs often leaves their fields outside any form, where they have no type.
		isStray := c.subtype == widget && c.field_type < 0
		switch {
		case c.subtype == file:
			annotation.File = new(doc.attachment(page, index))
		case c.subtype == stamp, c.subtype == watermark, c.field_type == signature, c.field_type == button:
			annotation.Stamp = true
		case c.field_type == checkBox, c.field_type == radio, isStray && text(C.DM_ANNOTATION_STATE) != "":
			// Buttons of one group share a value; each has a state of its own.
			state := text(C.DM_ANNOTATION_STATE)
			annotation.Ticked = state != "" && state != "Off"
		case c.subtype == freeText, isStray, c.subtype == widget && c.field_flags&password == 0:
			// The value comes first, since programs that fill forms may leave the appearance as it was.
			if annotation.Text = text(C.DM_ANNOTATION_TEXT); annotation.Text == "" && c.field_type != list {
				annotation.Text = text(C.DM_APPEARANCE_TEXT)
			}
		case c.subtype == widget:
			// Some programs write a password into the appearance of its field.
			C.dm_hide_annotation(page, index)
			continue
		default:
			continue
		}
		found = append(found, annotation)
	}
	return found
}

// Wording is the text that a stamp draws with fonts. Ask after Render, since PDFium forgets how the stamp was turned.
func (p *Page) Wording(stamp Annotation) string {
	lock.Lock()
	defer lock.Unlock()
	return p.doc.text(p.doc.page, C.DM_APPEARANCE_TEXT, stamp.index, nil)
}

// Hide leaves an annotation out of what Render draws, for as long as the document is open.
func (p *Page) Hide(annotation Annotation) {
	lock.Lock()
	defer lock.Unlock()
	C.dm_hide_annotation(p.doc.page, annotation.index)
}
