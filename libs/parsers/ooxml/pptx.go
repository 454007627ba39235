package ooxml

import (
	"slices"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// surface is a kind of page that holds shapes.
type surface int

const (
	slideSurface surface = iota
	notesSurface
	// layoutSurface is a layout or a master, whose placeholders hold only prompts and whose pictures are decoration.
	layoutSurface
)

// readPresentation makes one page of each slide, with its notes and comments.
func readPresentation(r *reader, main *part) {
	var slides []string
	r.scan(main.name, func(s *xmlscan.Scanner) {
		for name := range s.Descendants() {
			switch name {
			case "sldId":
				slides = append(slides, main.target(s, "id"))
			case "extLst":
				s.Skip()
			}
		}
	})
	for _, name := range slides {
		slide := r.openPart(name)
		showsLayout := true
		r.scan(name, func(s *xmlscan.Scanner) {
			showsLayout = isOn(s, "showMasterSp")
			r.readShapes(s, slide, slideSurface)
		})
		if showsLayout {
			r.scanOnce(slide.related("slideLayout"), r.readLayout)
		}
		r.scanOnce(slide.related("notesSlide"), func(s *xmlscan.Scanner, p *part) { r.readShapes(s, p, notesSurface) })
		for _, comments := range slide.all("comments") {
			r.scanOnce(comments, r.readSlideComments)
		}
		r.flow.EndPage()
		r.fail(r.flow.Err())
	}
}

// readLayout writes the fixed text of a layout and its master, on the first slide that shows it.
func (r *reader) readLayout(s *xmlscan.Scanner, p *part) {
	showsMaster := isOn(s, "showMasterSp")
	r.readShapes(s, p, layoutSurface)
	if showsMaster {
		r.scanOnce(p.related("slideMaster"), r.readLayout)
	}
}

func (r *reader) readShapes(s *xmlscan.Scanner, p *part, on surface) {
	for name := range s.Children() {
		switch name {
		case "cSld", "spTree", "grpSp":
			r.readShapes(s, p, on)
		case "AlternateContent":
			alternative(s, func() { r.readShapes(s, p, on) })
		case "sp":
			r.readShape(s, p, on)
		case "pic", "bg", "graphicFrame":
			if on != layoutSurface {
				r.readDrawingPart(s, p)
			}
		}
	}
}

func (r *reader) readShape(s *xmlscan.Scanner, p *part, on surface) {
	var usual office.Role
	shown := true
	for name := range s.Children() {
		switch {
		case name == "nvSpPr":
			for property := range s.Descendants() {
				if property == "ph" {
					usual, shown = placeholder(s.Attr("type"), on)
				}
			}
		case name == "spPr" && on == slideSurface:
			r.readDrawingPart(s, p)
		case name == "txBody" && shown:
			r.readText(s, usual)
		}
	}
}

// placeholder returns the role that text has in a placeholder of some kind, and whether it is content.
func placeholder(kind string, on surface) (usual office.Role, shown bool) {
	switch {
	case on == layoutSurface:
		return usual, false
	case on == notesSurface:
		return usual, kind != "sldNum" && kind != "dt"
	case kind == "title" || kind == "ctrTitle":
		usual.Heading = 1
	default:
		usual.Listed = slices.Contains([]string{"", "body", "obj"}, kind)
	}
	return usual, true
}

func (r *reader) readSlideComments(s *xmlscan.Scanner, _ *part) {
	for name := range s.Descendants() {
		switch name {
		case "text":
			r.flow.Paragraph(s.Text())
		case "txBody":
			r.readText(s, office.Role{})
		}
	}
}
