package ofd

import (
	"math"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/layout"
	"github.com/docmesh/docmesh/libs/parsers/xmlscan"
)

// content is a page, a template or a page's annotations. Its lengths are in millimetres.
type content struct {
	box       string
	templates []string
	resources []string
	objects   []object
}

// object is something drawn, or a group of such.
type object struct {
	kind, id string
	// place maps the object's own space to that of whatever holds it.
	place    matrix
	boundary layout.Rect
	hidden   bool
	// resource names a picture or a composite.
	resource string
	children []object

	outline         string
	filled, stroked bool

	codes []textCode
	// clusters are by the position of their first character in the object.
	clusters      map[int]cluster
	size, stretch float32
	// turn is the clockwise turn of each character, and flow that of their sequence, in degrees.
	turn, flow int
	bold       bool
}

// cluster is a ligature or the like: some characters that are drawn with some glyphs.
type cluster struct{ chars, glyphs int }

type textCode struct{ x, y, deltaX, deltaY, text string }

func (d *doc) readContent(part string) (*content, error) {
	c := &content{}
	return c, d.Scan(part, func(s *xmlscan.Scanner) {
		for name := range s.Descendants() {
			switch name {
			case "PhysicalBox":
				c.box = s.Text()
			case "Template":
				c.templates = append(c.templates, s.Attr("TemplateID"))
			case "PageRes":
				c.resources = append(c.resources, s.Text())
			case "Annot":
				if s.Attr("Visible") == "false" {
					s.Skip()
				}
			case "Appearance":
				group := object{kind: name, place: translation(rect(s.Attr("Boundary")))}
				group.children = readObjects(s)
				c.objects = append(c.objects, group)
			case "Content":
				c.objects = append(c.objects, readObjects(s)...)
			}
		}
	})
}

// readObjects flattens layers and blocks, which change nothing about the place of what they hold.
func readObjects(s *xmlscan.Scanner) []object {
	var objects []object
	for name := range s.Descendants() {
		switch name {
		case "TextObject", "PathObject", "ImageObject", "CompositeObject":
			objects = append(objects, readObject(s, name))
		}
	}
	return objects
}

func readObject(s *xmlscan.Scanner, kind string) object {
	const boldWeight = 600
	o := object{
		kind: kind, id: s.Attr("ID"), boundary: rect(s.Attr("Boundary")), resource: s.Attr("ResourceID"),
		hidden: s.Attr("Visible") == "false" || s.Attr("Alpha") == "0",
		filled: s.Attr("Fill") == "true", stroked: s.Attr("Stroke") != "false",
		size: number(s.Attr("Size"), 0), stretch: number(s.Attr("HScale"), 1),
		turn: s.IntAttr("CharDirection", 0), flow: s.IntAttr("ReadDirection", 0),
		bold: s.IntAttr("Weight", 0) >= boldWeight || s.Attr("Stroke") == "true",
	}
	o.place = translation(o.boundary)
	if m := numbers(s.Attr("CTM"), len(matrix{})); len(m) == len(matrix{}) {
		o.place = matrix(m).then(o.place)
	} else if kind == "ImageObject" {
		o.place = matrix{o.boundary.Width(), 0, 0, o.boundary.Height()}.then(o.place)
	}
	if kind == "TextObject" && s.Attr("Fill") == "false" && s.Attr("Stroke") != "true" {
		o.hidden = true
	}
	for name := range s.Children() {
		switch name {
		case "TextCode":
			code := textCode{x: s.Attr("X"), y: s.Attr("Y"), deltaX: s.Attr("DeltaX"), deltaY: s.Attr("DeltaY")}
			code.text = s.Text()
			o.codes = append(o.codes, code)
		case "CGTransform":
			if c := (cluster{s.IntAttr("CodeCount", 1), s.IntAttr("GlyphCount", 1)}); c.chars != c.glyphs && c.chars > 0 && c.glyphs > 0 {
				if o.clusters == nil {
					o.clusters = map[int]cluster{}
				}
				o.clusters[s.IntAttr("CodePosition", 0)] = c
			}
		case "AbbreviatedData":
			o.outline = s.Text()
		case "FillColor":
			o.hidden = o.hidden || kind == "TextObject" && s.Attr("Alpha") == "0"
		}
	}
	return o
}

// readResources notes the pictures and composites in the parts that base refers to.
func (d *doc) readResources(base string, references []string) error {
	for _, reference := range references {
		part := d.locate(base, reference)
		if !d.Has(part) {
			continue // Whatever needs a resource finds that it is missing.
		}
		err := d.Scan(part, func(s *xmlscan.Scanner) {
			folder, id := s.Attr("BaseLoc"), ""
			for name := range s.Descendants() {
				switch name {
				case "MultiMedia":
					id = s.Attr("ID")
				case "MediaFile":
					file := strings.TrimSpace(s.Text())
					if d.media[id] = d.locate(part, folder+"/"+file); folder == "" || !d.Has(d.media[id]) {
						d.media[id] = d.locate(part, file)
					}
				case "CompositeGraphicUnit":
					id = s.Attr("ID")
					d.composites[id] = readObjects(s)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// matrix is an affine map, with its numbers in the order in which OFD and PDF write them.
type matrix [6]float32

func translation(to layout.Rect) matrix { return matrix{1, 0, 0, 1, to.Left, to.Top} }

func (m matrix) then(n matrix) matrix {
	x, y := n.point(m[4], m[5])
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], x, y}
}

func (m matrix) point(x, y float32) (float32, float32) {
	return x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]
}

func (m matrix) rect(r layout.Rect) layout.Rect {
	x0, y0 := m.point(r.Left, r.Top)
	x1, y1 := m.point(r.Right, r.Top)
	x2, y2 := m.point(r.Left, r.Bottom)
	x3, y3 := m.point(r.Right, r.Bottom)
	return layout.Rect{Left: min(x0, x1, x2, x3), Top: min(y0, y1, y2, y3), Right: max(x0, x1, x2, x3), Bottom: max(y0, y1, y2, y3)}
}

// scales are the lengths that the map gives to a unit along x and along y.
func (m matrix) scales() (x, y float32) {
	return float32(math.Hypot(float64(m[0]), float64(m[1]))), float32(math.Hypot(float64(m[2]), float64(m[3])))
}

// number reads a length or a factor. Nothing on a page is measured in kilometres.
func number(text string, usual float32) float32 {
	if value, err := strconv.ParseFloat(strings.TrimSpace(text), 32); err == nil && math.Abs(value) < 1e6 {
		return float32(value)
	}
	return usual
}

// numbers reads up to limit numbers, where "g 3 1.5" stands for 1.5 three times.
func numbers(text string, limit int) []float32 {
	var values []float32
	repeats, counting := 1, false
	for field := range strings.FieldsSeq(text) {
		switch {
		case field == "g":
			counting = true
		case counting:
			repeats, counting = int(number(field, 0)), false
		default:
			for value := number(field, 0); repeats > 0 && len(values) < limit; repeats-- {
				values = append(values, value)
			}
			repeats = 1
		}
	}
	return values
}

// rect reads "left top width height".
func rect(text string) layout.Rect {
	if v := numbers(text, 4); len(v) == 4 {
		return layout.Rect{Left: v[0], Top: v[1], Right: v[0] + v[2], Bottom: v[1] + v[3]}
	}
	return layout.Rect{}
}
