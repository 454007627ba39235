// Package result is the public shape of a document's outcome, shared by the table, the API and the command line.
package result

import (
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

// Status is where a task stands.
type Status string

// A task is New, then Processing, then one of the rest.
const (
	New        Status = "NEW"
	Processing Status = "PROCESSING"
	Success    Status = "SUCCESS"
	Failed     Status = "FAILED"
	Rejected   Status = "REJECTED"
	Cancelled  Status = "CANCELLED"
)

// HasText reports whether a task with this status has pages and fields.
func (s Status) HasText() bool { return s == Success || s == Rejected }

// Final reports whether a task with this status has ended.
func (s Status) Final() bool { return s != New && s != Processing }

// Summary is a result without its text: the parse_result column of doc_task.
type Summary struct {
	DocType  string                    `json:"docType,omitempty"`
	Metadata document.Metadata         `json:"metadata,omitzero"`
	Fields   map[string]document.Field `json:"fields,omitzero"`
	Members  []document.Member         `json:"members,omitempty"`
	// LowConfidencePages lists the pages that OCR was unsure of.
	LowConfidencePages []int `json:"lowConfidencePages,omitempty"`
	// Engine names the OCR engine, or is "native" when no page needed one.
	Engine   string       `json:"engine,omitempty"`
	Versions Versions     `json:"versions,omitzero"`
	Error    *fault.Error `json:"error,omitempty"`
}

// Versions identify what produced a result. OCR is empty if no page went to OCR, and Rules if the business type has none.
type Versions struct {
	Parser string `json:"parser,omitempty"`
	OCR    string `json:"ocr,omitempty"`
	Rules  string `json:"rules,omitempty"`
}

// Result is everything known about one document.
type Result struct {
	Path   string `json:"path,omitempty"`
	TaskID string `json:"taskId,omitempty"`
	Status Status `json:"status"`
	Summary
	Text  *string         `json:"text,omitempty"`
	Pages []document.Page `json:"pages,omitempty"`
}

// Summarise describes a complete document and its fields. A rejection makes its status Rejected.
func Summarise(doc *document.Document, fields map[string]document.Field, rejection *fault.Error, versions Versions) (Status, Summary) {
	summary := Summary{
		DocType: doc.Type, Metadata: doc.Metadata, Fields: fields, Members: doc.Members,
		Engine: "native", Versions: versions, Error: rejection,
	}
	if fields == nil {
		summary.Fields = map[string]document.Field{}
	}
	for _, page := range doc.Pages {
		if page.Engine != "" {
			summary.Engine = page.Engine
		}
		if page.LowConfidence {
			summary.LowConfidencePages = append(summary.LowConfidencePages, page.Number)
		}
	}
	if rejection != nil {
		return Rejected, summary
	}
	return Success, summary
}

// Of joins a summary and its document, which is nil for a task without text.
func Of(status Status, summary Summary, doc *document.Document) Result {
	result := Result{Status: status, Summary: summary}
	if doc != nil {
		result.Text, result.Pages = new(doc.Text()), doc.Pages
	}
	return result
}
