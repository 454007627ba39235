package document

import (
	"fmt"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/proto"

	"github.com/docmesh/docmesh/libs/fault"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

// Neither constructor fails with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4<<30))
)

// Pack encodes and compresses a document for Kafka, Redis and PostgreSQL.
func Pack(doc *Document) ([]byte, error) {
	plain, err := Marshal(doc)
	if err != nil {
		return nil, err
	}
	return compressor.EncodeAll(plain, nil), nil
}

// Unpack reverses Pack.
func Unpack(packed []byte) (*Document, error) {
	plain, err := decompressor.DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("decompress document: %w", err)
	}
	return Unmarshal(plain)
}

// Marshal encodes a document as docmesh.v1.Document.
func Marshal(doc *Document) ([]byte, error) {
	meta := doc.Metadata
	data, err := proto.Marshal(withUnknown(doc.Unknown, &docmeshv1.Document{
		Type: doc.Type,
		Metadata: &docmeshv1.Metadata{
			Title: meta.Title, Author: meta.Author, Created: meta.Created, Modified: meta.Modified, PageCount: int64(meta.PageCount),
		},
		Pages: convert(doc.Pages, pageToWire),
		Members: convert(doc.Members, func(m Member) *docmeshv1.Member {
			return &docmeshv1.Member{Path: m.Path, Type: m.Type, Error: m.Error.Wire()}
		}),
		Data: convert(doc.Data, func(d Datum) *docmeshv1.Datum {
			return &docmeshv1.Datum{Path: d.Path, Value: d.Value, Page: int64(d.Page), Box: d.Box[:]}
		}),
	}))
	if err != nil {
		return nil, fmt.Errorf("encode document: %w", err)
	}
	return data, nil
}

// Unmarshal reverses Marshal.
func Unmarshal(data []byte) (*Document, error) {
	var wire docmeshv1.Document
	if err := proto.Unmarshal(data, &wire); err != nil {
		return nil, fmt.Errorf("decode document: %w", err)
	}
	meta := wire.GetMetadata()
	return &Document{
		Type: wire.GetType(),
		Metadata: Metadata{
			Title: meta.GetTitle(), Author: meta.GetAuthor(), Created: meta.GetCreated(), Modified: meta.GetModified(),
			PageCount: int(meta.GetPageCount()),
		},
		Pages: convert(wire.GetPages(), pageFromWire),
		Members: convert(wire.GetMembers(), func(m *docmeshv1.Member) Member {
			return Member{Path: m.GetPath(), Type: m.GetType(), Error: fault.FromWire(m.GetError())}
		}),
		Data: convert(wire.GetData(), func(d *docmeshv1.Datum) Datum {
			return Datum{Path: d.GetPath(), Value: d.GetValue(), Page: int(d.GetPage()), Box: boxFromWire(d.GetBox())}
		}),
		Unknown: wire.ProtoReflect().GetUnknown(),
	}, nil
}

func withUnknown[M proto.Message](unknown []byte, message M) M {
	if len(unknown) > 0 {
		message.ProtoReflect().SetUnknown(unknown)
	}
	return message
}

// ScansToWire encodes the addresses of pictures, as an OCR job carries them.
func ScansToWire(scans []Scan) []*docmeshv1.Scan {
	return convert(scans, func(s Scan) *docmeshv1.Scan {
		return &docmeshv1.Scan{Path: convertPath[int64](s.Path), Index: int64(s.Index), Inline: s.Inline}
	})
}

// ScansFromWire reverses ScansToWire.
func ScansFromWire(scans []*docmeshv1.Scan) []Scan {
	return convert(scans, func(s *docmeshv1.Scan) Scan {
		return Scan{Path: convertPath[int](s.GetPath()), Index: int(s.GetIndex()), Inline: s.GetInline()}
	})
}

func pageToWire(p Page) *docmeshv1.Page {
	return withUnknown(p.Unknown, &docmeshv1.Page{
		Number: int64(p.Number), Source: string(p.Source), Member: p.Member, Text: p.Text, Markdown: p.Markdown,
		Confidence: p.Confidence, LowConfidence: p.LowConfidence, Engine: p.Engine, Aspect: p.Aspect,
		Lines: convert(p.Lines, func(l Line) *docmeshv1.Line {
			return &docmeshv1.Line{Text: l.Text, Box: l.Box[:], Confidence: l.Confidence}
		}),
		Scans: ScansToWire(p.Scans), Failure: p.Failure.Wire(), Origin: originToWire(p.Origin),
	})
}

func pageFromWire(p *docmeshv1.Page) Page {
	return Page{
		Number: int(p.GetNumber()), Source: Source(p.GetSource()), Member: p.GetMember(), Text: p.GetText(), Markdown: p.GetMarkdown(),
		Confidence: p.GetConfidence(), LowConfidence: p.GetLowConfidence(), Engine: p.GetEngine(), Aspect: p.GetAspect(),
		Lines: convert(p.GetLines(), func(l *docmeshv1.Line) Line {
			return Line{Text: l.GetText(), Box: boxFromWire(l.GetBox()), Confidence: l.GetConfidence()}
		}),
		Scans: ScansFromWire(p.GetScans()), Failure: fault.FromWire(p.GetFailure()), Origin: originFromWire(p.GetOrigin()),
		Unknown: p.ProtoReflect().GetUnknown(),
	}
}

func originToWire(o *Origin) *docmeshv1.Origin {
	if o == nil {
		return nil
	}
	return &docmeshv1.Origin{Path: convertPath[int64](o.Path), Index: int64(o.Index), Rotation: o.Rotation, Growth: o.Growth}
}

func originFromWire(o *docmeshv1.Origin) *Origin {
	if o == nil {
		return nil
	}
	return &Origin{Path: convertPath[int](o.GetPath()), Index: int(o.GetIndex()), Rotation: o.GetRotation(), Growth: o.GetGrowth()}
}

func convertPath[To, From int | int64](path []From) []To {
	return convert(path, func(step From) To { return To(step) })
}

func boxFromWire(sides []float32) (box Box) {
	copy(box[:], sides)
	return box
}

func convert[From, To any](items []From, one func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}
