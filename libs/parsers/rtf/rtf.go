// Package rtf reads Rich Text Format.
package rtf

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// Format reads RTF. A file with binary data near its start, or a blank line before it, is
// not typed as RTF, and so it is looked for among the rest.
var Format = format.Format{Name: "rtf", MIME: []string{"text/rtf", "text/plain"}, Accepts: isRTF, Parse: parse}

func isRTF(file format.File) bool {
	head := make([]byte, 16)
	n, _ := file.ReadAt(head, 0)
	return bytes.HasPrefix(bytes.TrimLeft(head[:n], "\uFEFF \r\n"), []byte(`{\rtf`))
}

// deepestGroup bounds the recursion that follows a file's groups.
const deepestGroup = 4096

type reader struct {
	lexer
	decoder
	flow     *flow.Builder
	metadata document.Metadata
	// headingStyles holds the outline level of paragraph styles by their numbers.
	headingStyles map[int]int
	depth         int
	cutShort      bool

	state
	*story
	field       *field
	autonumbers office.Autonumbers

	noteCount      int
	notes, footers []string
	written        office.Once
	objects        []object
}

// state is what a group inherits, and what its end restores.
type state struct {
	characterState
	paragraph
	deleted, raised bool
}

type paragraph struct {
	tableDepth, listDepth, heading int
	breakBefore                    bool
}

// story is one run of paragraphs: the body, a note, a header or a text box.
type story struct {
	text   []byte
	fields office.Fields
	tables office.Tables
	// role holds the label of the open paragraph.
	role office.Role
	// edges holds the right edge of each cell of the row.
	edges      []int
	breakAfter bool
}

type object struct {
	name string
	data office.Bytes
}

func parse(file format.File, out format.Output) error {
	data := make([]byte, file.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return err
	}
	b := flow.New(out)
	r := &reader{
		lexer: lexer{rest: data}, decoder: newDecoder(), flow: b, headingStyles: map[int]int{},
		story: &story{tables: office.Tables{Flow: b}}, written: office.Once{},
	}
	r.fallbackLength, r.font = 1, defaultFont
	_, r.rest, _ = bytes.Cut(data, []byte("{"))
	// Some programs close the outermost group too early.
	for r.readGroup(); !r.cutShort && bytes.Contains(r.rest, []byte(`\par`)) && bytes.Contains(r.rest, []byte("}")); {
		r.readGroup()
	}
	if r.cutShort && b.Err() == nil {
		return office.Damaged("it ends before its last group does")
	}
	r.endStory()
	for _, note := range r.notes {
		b.Paragraph(note)
	}
	for _, footer := range r.footers {
		r.written.Write(b, footer)
	}
	for i, object := range r.objects {
		name, content := ole.Unpackage(fmt.Sprintf("%s %d", object.name, i+1), object.data)
		ole.AttachFile(b, name, content.Opener())
	}
	out.Metadata(r.metadata)
	return b.Close()
}

// readGroup reads up to and including the end of the open group.
func (r *reader) readGroup() {
	for position, optional := 0, false; !r.cutShort; position++ {
		t := r.next()
		if t.kind == characters {
			r.addEncoded(t.data)
			continue
		}
		r.flushEncoded()
		switch {
		case t.kind == groupEnd:
			r.toSkip = 0
			return
		case t.kind == endOfFile || r.depth > deepestGroup || r.flow.Err() != nil:
			r.cutShort = true
		case t.kind == groupStart:
			outer := r.state
			r.depth, r.toSkip = r.depth+1, 0
			r.readGroup()
			r.depth, r.state = r.depth-1, outer
		case t.kind != control:
		case r.toSkip > 0 && string(t.data) != "u" && string(t.data) != "par" && string(t.data) != "cell":
			r.toSkip--
		case string(t.data) == "*":
			// Only at the start of a group does the star allow all of it to be skipped.
			optional = position == 0
		case r.readDestination(t.data, optional && position == 1):
			return
		default:
			r.control(t)
		}
	}
}

func (r *reader) flushEncoded() {
	if len(r.encoded) > 0 {
		from := len(r.text)
		if r.add(r.decode(&r.characterState)); r.raised {
			r.text = office.Raise(r.text, from)
		}
	}
}

func (r *reader) add(text string) {
	if !r.deleted {
		r.text = append(r.text, text...)
	}
}

// signs holds the control words that stand for a character.
var signs = map[string]string{
	"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "qmspace": " ", "bullet": "•",
	"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": "\u00A0", "_": "-",
}

func (r *reader) control(t token) {
	switch string(t.data) {
	case "u":
		r.add(r.unicode(t.number, &r.characterState))
	case "par", "\r", "\n":
		if !r.deleted {
			r.endParagraph(r.tableDepth)
		}
	case "sect", "page":
		if r.breakAfter = true; len(r.text) == 0 || string(t.data) == "sect" {
			r.endParagraph(r.tableDepth)
		} else {
			r.add("\n")
		}
	case "pard":
		r.paragraph = paragraph{}
	case "plain":
		r.characterState = characterState{fallbackLength: r.fallbackLength, font: defaultFont}
		r.deleted, r.raised = false, false
	case "super", "sub", "nosupersub":
		r.raised = string(t.data) == "super" && t.number != 0
	case "deleted", "mvf":
		r.deleted = t.number != 0
	case "s":
		r.heading = r.headingStyles[t.number]
	case "outlinelevel":
		const bodyText = 9
		r.heading = (t.number + 1) % (bodyText + 1)
	case "ilvl":
		r.listDepth = t.number
	case "pagebb":
		r.breakBefore = t.number != 0
	default:
		if !r.tableControl(t) && !r.fontControl(t, &r.characterState) {
			r.add(signs[string(t.data)])
		}
	}
}

func (r *reader) tableControl(t token) (known bool) {
	switch string(t.data) {
	case "intbl":
		r.tableDepth = max(r.tableDepth, 1)
	case "itap":
		r.tableDepth = t.number
	case "trowd":
		r.edges = nil
	case "cellx":
		r.edges = append(r.edges, t.number)
	case "cell":
		r.endParagraph(1)
		r.tables.EndCell()
	case "nestcell":
		r.endParagraph(max(r.tableDepth, 2))
		r.tables.EndCell()
	case "row":
		r.tables.EndRow(1, r.edges)
	case "nestrow":
		r.tables.EndRow(max(r.tableDepth, 2), r.edges)
	default:
		return false
	}
	return true
}

func (r *reader) endParagraph(tableDepth int) {
	r.tables.Enter(tableDepth)
	if r.breakBefore {
		r.flow.Break()
	}
	r.role.Heading, r.role.Depth = r.heading, r.listDepth
	r.role.Write(r.flow, r.autonumbers.Fill(r.text, &r.fields, r.role))
	if r.breakAfter {
		r.flow.Break()
	}
	r.text, r.role, r.breakAfter = r.text[:0], office.Role{}, false
}

func (r *reader) endStory() {
	if len(r.text) > 0 {
		r.endParagraph(r.tableDepth)
	}
	r.tables.Enter(0)
}

// readStory reads the open group apart from the paragraph around it.
func (r *reader) readStory() {
	outer := r.story
	r.story, r.paragraph = &story{tables: office.Tables{Flow: r.flow}}, paragraph{}
	r.readNested()
	r.endStory()
	r.story = outer
}

// readNested reads the rest of a group whose destination has been recognised.
func (r *reader) readNested() {
	r.depth++
	r.readGroup()
	r.depth--
}

// readText returns the text of the open group.
func (r *reader) readText() string {
	r.flow.Capture()
	r.readStory()
	return r.flow.Captured()
}

// readLabel reads the number or the bullet that is stored for programs that cannot count lists.
func (r *reader) readLabel() {
	label := strings.TrimSpace(r.readText())
	first, size := utf8.DecodeRuneInString(label)
	if r.role.Listed = label != ""; size < len(label) || unicode.IsNumber(first) || unicode.IsLetter(first) && first != 'o' {
		r.role.Label = label
	}
}
