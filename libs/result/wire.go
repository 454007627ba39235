package result

import (
	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Wire encodes all of a result but its path for the gRPC API.
func (r Result) Wire() *docmeshv1.Result {
	wire := &docmeshv1.Result{
		TaskId: r.TaskID, Status: string(r.Status), DocType: r.DocType, Engine: r.Engine, Error: r.Error.Wire(), Text: r.Text,
	}
	if meta := r.Metadata; meta != (document.Metadata{}) {
		wire.Metadata = &docmeshv1.ResultMetadata{
			Title: meta.Title, Author: meta.Author, Created: meta.Created, Modified: meta.Modified, PageCount: int32(meta.PageCount),
		}
	}
	if r.Versions != (Versions{}) {
		wire.Versions = &docmeshv1.Versions{Parser: r.Versions.Parser, Ocr: r.Versions.OCR, Rules: r.Versions.Rules}
	}
	wire.Fields = make(map[string]*docmeshv1.FieldValue, len(r.Fields))
	for name, f := range r.Fields {
		wire.Fields[name] = &docmeshv1.FieldValue{Value: f.Value, Page: int32(f.Page), Ambiguous: f.Ambiguous, Candidates: f.Candidates}
		if f.Box != (document.Box{}) {
			wire.Fields[name].Box = f.Box[:]
		}
	}
	for _, m := range r.Members {
		wire.Members = append(wire.Members, &docmeshv1.ResultMember{Path: m.Path, DocType: m.Type, Error: m.Error.Wire()})
	}
	for _, number := range r.LowConfidencePages {
		wire.LowConfidencePages = append(wire.LowConfidencePages, int32(number))
	}
	for _, p := range r.Pages {
		page := &docmeshv1.ResultPage{
			Number: int32(p.Number), Source: string(p.Source), Member: p.Member, Text: p.Text,
			Confidence: p.Confidence, LowConfidence: p.LowConfidence, Engine: p.Engine, Aspect: p.Aspect,
		}
		for _, l := range p.Lines {
			page.Lines = append(page.Lines, &docmeshv1.Line{Text: l.Text, Box: l.Box[:], Confidence: l.Confidence})
		}
		wire.Pages = append(wire.Pages, page)
	}
	return wire
}

// FromWire reverses Wire.
func FromWire(wire *docmeshv1.Result) Result {
	meta, versions := wire.GetMetadata(), wire.GetVersions()
	r := Result{TaskID: wire.GetTaskId(), Status: Status(wire.GetStatus()), Text: wire.Text, Summary: Summary{
		DocType: wire.GetDocType(), Engine: wire.GetEngine(), Error: fault.FromWire(wire.GetError()),
		Metadata: document.Metadata{
			Title: meta.GetTitle(), Author: meta.GetAuthor(), Created: meta.GetCreated(), Modified: meta.GetModified(),
			PageCount: int(meta.GetPageCount()),
		},
		Versions: Versions{Parser: versions.GetParser(), OCR: versions.GetOcr(), Rules: versions.GetRules()},
	}}
	if r.Status.HasText() {
		r.Fields = FieldsFromWire(wire.GetFields())
	}
	for _, m := range wire.GetMembers() {
		r.Members = append(r.Members, document.Member{Path: m.GetPath(), Type: m.GetDocType(), Error: fault.FromWire(m.GetError())})
	}
	for _, number := range wire.GetLowConfidencePages() {
		r.LowConfidencePages = append(r.LowConfidencePages, int(number))
	}
	for _, p := range wire.GetPages() {
		page := document.Page{
			Number: int(p.GetNumber()), Source: document.Source(p.GetSource()), Member: p.GetMember(), Text: p.GetText(),
			Confidence: p.GetConfidence(), LowConfidence: p.GetLowConfidence(), Engine: p.GetEngine(), Aspect: p.GetAspect(),
			Lines: make([]document.Line, len(p.GetLines())),
		}
		for i, l := range p.GetLines() {
			page.Lines[i] = document.Line{Text: l.GetText(), Confidence: l.GetConfidence()}
			copy(page.Lines[i].Box[:], l.GetBox())
		}
		r.Pages = append(r.Pages, page)
	}
	return r
}

// FieldsFromWire decodes the fields of a result or of a task's status.
func FieldsFromWire(wire map[string]*docmeshv1.FieldValue) map[string]document.Field {
	fields := make(map[string]document.Field, len(wire))
	for name, f := range wire {
		field := document.Field{Value: f.GetValue(), Page: int(f.GetPage()), Ambiguous: f.GetAmbiguous(), Candidates: f.GetCandidates()}
		copy(field.Box[:], f.GetBox())
		fields[name] = field
	}
	return fields
}
