// Package document is the model of a file's content, from the parsers to the result.
package document

import "github.com/docmesh/docmesh/libs/fault"

// Document is what was read from one file. It is complete once no page has Scans left.
type Document struct {
	// Type is the format found in the bytes, such as "pdf" or "docx".
	Type     string
	Metadata Metadata
	Pages    []Page
	Members  []Member
	Data     []Datum
	// Unknown is the encoded fields that only a newer build knows. They are passed on, as a page's are.
	Unknown []byte
}

// Metadata is what a file says about itself. Dates are ISO 8601.
type Metadata struct {
	Title     string `json:"title,omitempty"`
	Author    string `json:"author,omitempty"`
	Created   string `json:"created,omitempty"`
	Modified  string `json:"modified,omitempty"`
	PageCount int    `json:"pageCount"`
}

// Source tells where a page's text came from.
type Source string

// A page with a text layer and a picture of more text is FromOCR.
const (
	FromText Source = "text"
	FromOCR  Source = "ocr"
)

// Page is a page, slide or sheet, or a bounded stretch of a format that has none.
type Page struct {
	// Number counts from 1 through the whole file, members included.
	Number int    `json:"number"`
	Source Source `json:"source"`
	// Member is the path of the attachment or archive member that holds the page.
	Member string `json:"member,omitempty"`
	// Text is in reading order. Tabs separate the cells of a table row.
	Text string `json:"text"`
	// Markdown is empty where the page has no structure beyond Text.
	Markdown string `json:"-"`
	// Confidence, from 0 to 1, and Engine are set on recognised pages.
	Confidence    float32 `json:"confidence,omitempty"`
	LowConfidence bool    `json:"lowConfidence,omitempty"`
	Engine        string  `json:"engine,omitempty"`
	// Aspect is the upright page's width over its height. Like Lines, it is
	// set only where the format has a fixed layout.
	Aspect float32 `json:"aspect,omitempty"`
	Lines  []Line  `json:"lines,omitempty"`
	// Origin is set where Aspect is.
	Origin *Origin `json:"-"`
	// Scans are the pictures that OCR has yet to read for this page.
	Scans []Scan `json:"-"`
	// Failure is set only on the way from OCR to Fill, for an embedded scan that could not be drawn.
	Failure *fault.Error `json:"-"`
	Unknown []byte       `json:"-"`
}

// Line is a run of text on one baseline. A wide gap, as between table cells, starts a new one.
type Line struct {
	Text       string  `json:"text"`
	Box        Box     `json:"box"`
	Confidence float32 `json:"confidence,omitempty"`
}

// Box is left, top, right and bottom, as fractions of the upright page.
type Box [4]float32

// Scan addresses one picture for OCR, so that another process can find it in the same bytes.
type Scan struct {
	// Path descends into embedded files; each step is a position among the parent's.
	Path []int
	// Index is the page, from 0, of the file at Path.
	Index int
	// Inline pictures stand in the page's text as a PictureMark each. Any other scan is the whole page.
	Inline bool
}

// Origin tells how to draw a page again, as its boxes assume it.
type Origin struct {
	// Path and Index address the page as a Scan does.
	Path  []int
	Index int
	// Rotation is the clockwise turn, in degrees, that OCR gave the drawn page, skew included.
	// Growth is the share by which it then made the page taller, to hold every line.
	Rotation, Growth float32
}

// PictureMark holds the place of an inline picture in Text and Markdown until it is recognised.
const PictureMark = "\uFFFC"

// Member is an attachment or archive member. Error is set if it could not be read.
type Member struct {
	Path  string       `json:"path"`
	Type  string       `json:"docType,omitempty"`
	Error *fault.Error `json:"error,omitempty"`
}

// Datum is a machine-readable value that a file carries, such as an element of a Factur-X invoice.
type Datum struct {
	// Path joins local XML names with "/"; an attribute's name starts with "@".
	Path  string
	Value string
	// Page and Box are zero where the file does not tie the value to a place.
	Page int
	Box  Box
}

// Field is a typed value found by a rule.
type Field struct {
	// Value is an ISO 8601 date, a decimal string or text. It is empty when the field is ambiguous.
	Value string `json:"value,omitempty"`
	Page  int    `json:"page,omitempty"`
	Box   Box    `json:"box,omitzero"`
	// Ambiguous says why no value was chosen, and Candidates lists the readings.
	Ambiguous  string   `json:"ambiguous,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
}
