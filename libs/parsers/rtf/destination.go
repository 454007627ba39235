package rtf

import (
	"cmp"
	"strconv"
	"time"

	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/metafile"
	"github.com/docmesh/docmesh/libs/parsers/office"
)

// field is the open field.
type field struct {
	code string
	// formValue is what a check box or a drop-down list shows.
	formValue string
}

// readDestination reads the rest of the group if word says what the group is for, and reports whether it did.
func (r *reader) readDestination(word []byte, optional bool) bool {
	switch string(word) {
	case "fonttbl":
		r.readFonts(&r.lexer)
	case "stylesheet":
		r.readStyles()
	case "info":
		r.font = noFont
		r.readText()
	case "title":
		r.metadata.Title = r.readText()
	case "author":
		r.metadata.Author = r.readText()
	case "creatim":
		r.metadata.Created = r.readTime()
	case "revtim":
		r.metadata.Modified = r.readTime()
	case "header", "headerl", "headerr", "headerf":
		r.written.Write(r.flow, r.readText())
	case "footer", "footerl", "footerr", "footerf":
		r.footers = append(r.footers, r.readText())
	case "footnote":
		r.readNote()
	case "annotation":
		r.notes = append(r.notes, r.readText())
	case "listtext", "pntext":
		r.readLabel()
	case "shptxt", "dptxbxtext":
		r.readStory()
	case "field":
		r.readField()
	case "fldinst", "formfield":
		r.readFieldPart(string(word))
	case "pict":
		r.readPicture()
	case "objdata":
		r.readObject()
	case "sp":
		r.readShapeProperty()
	case "upr":
		// The text comes twice: in the code page, then in Unicode.
		if r.next().kind == groupStart {
			r.skipGroup()
		}
		r.readNested()
	case "nesttableprops":
		outer := r.edges
		r.readNested()
		r.edges = outer
	case "shppict", "shp", "shpinst", "shpgrp", "do", "ud", "fldrslt", "result", "moMath", "moMathPara":
		r.readNested()
	case "colortbl", "listtable", "revtbl", "nonshppict", "shprslt", "nonesttables", "pn", "xe", "tc", "mmathPict",
		"ftnsep", "ftnsepc", "ftncn", "aftnsep", "aftnsepc", "aftncn":
		r.skipGroup()
	case "cs":
		return false
	default:
		if optional {
			r.skipGroup()
		}
		return optional
	}
	return true
}

func (r *reader) readStyles() {
	style, name := 0, ""
	r.group(func(t token, depth int) {
		switch {
		case t.kind == groupEnd && depth == 0:
			if level := office.HeadingLevel(name[:max(len(name)-1, 0)]); level > 0 {
				r.headingStyles[style] = level
			}
			style, name = -1, ""
		case t.kind == control && string(t.data) == "s":
			style = t.number
		case t.kind == characters && depth == 1:
			name = string(t.data)
		}
	})
}

func (r *reader) readTime() string {
	parts := map[string]int{}
	r.group(func(t token, _ int) { parts[string(t.data)] = t.number })
	if parts["yr"] == 0 {
		return ""
	}
	moment := time.Date(parts["yr"], time.Month(parts["mo"]), parts["dy"], parts["hr"], parts["min"], parts["sec"], 0, time.UTC)
	return moment.Format("2006-01-02T15:04:05")
}

func (r *reader) readNote() {
	if r.deleted {
		r.skipGroup()
		return
	}
	r.noteCount++
	mark := office.NoteMark(strconv.Itoa(r.noteCount))
	r.add(mark)
	r.notes = append(r.notes, flow.Labelled(mark, r.readText()))
}

// readField adds what a field displays if it turns out to store no result.
func (r *reader) readField() {
	outer, before := r.field, len(r.text)
	r.field = &field{}
	r.readNested()
	if len(r.text) == before {
		r.add(cmp.Or(r.field.formValue, r.fields.Bare(r.field.code, before)))
	}
	r.field = outer
}

func (r *reader) readFieldPart(word string) {
	switch {
	case r.field == nil:
		r.skipGroup()
	case word == "fldinst":
		r.field.code = r.readText()
	default:
		r.field.formValue = r.readFormValue()
	}
}

func (r *reader) readFormValue() string {
	const checkBox, dropDown, unset = 1, 2, 25
	values := map[string]int{"ffres": unset}
	var entries []string
	for depth := 0; depth >= 0; {
		switch t := r.next(); {
		case t.kind == endOfFile:
			return ""
		case t.kind == groupStart:
			depth++
		case t.kind == groupEnd:
			depth--
		case t.kind == control && string(t.data) == "ffl":
			entries, depth = append(entries, r.readText()), depth-1
		case t.kind == control:
			values[string(t.data)] = t.number
		}
	}
	chosen := values["ffres"]
	if chosen == unset {
		chosen = values["ffdefres"]
	}
	return map[int]string{checkBox: office.CheckBox(chosen != 0), dropDown: office.Choice(entries, chosen)}[values["fftype"]]
}

// readShapeProperty keeps the picture of a shape and the text of WordArt.
func (r *reader) readShapeProperty() {
	if r.next().kind != groupStart {
		r.skipGroup()
		return
	}
	name := ""
	r.group(func(t token, _ int) {
		if t.kind == characters {
			name = string(t.data)
		}
	})
	if name == "pib" || name == "fillBlip" || name == "gtextUNICODE" {
		r.readNested()
	} else {
		r.skipGroup()
	}
}

func (r *reader) readPicture() {
	kind := ""
	data := r.data(func(word string) {
		if word == "emfblip" || word == "wmetafile" || word == "dibitmap" {
			kind = word
		}
	})
	switch {
	case r.deleted:
	case kind == "dibitmap":
		r.add(r.flow.Picture(metafile.Bitmap(data)))
	case kind != "":
		r.add(metafile.Inline(r.flow, data.Opener()))
	default:
		r.add(r.flow.Picture(data.Opener()))
	}
}

// readObject unwraps an OLE 1 object: a version, a kind, three names and the program's own data.
func (r *reader) readObject() {
	const embedded = 2
	data := r.data(func(string) {})
	if r.deleted || data.U32(4) != embedded {
		return
	}
	rest := data.From(8)
	class := office.Western.Decode(rest.Slice(4, rest.U32(0)).BeforeNull())
	for range 3 {
		rest = rest.From(4 + rest.U32(0))
	}
	r.objects = append(r.objects, object{class, rest.Slice(4, rest.U32(0))})
}
