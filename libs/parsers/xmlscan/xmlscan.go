// Package xmlscan walks large XML documents element by element, without building a tree.
// It knows elements and attributes by their local names, and expands no entity that a
// document declares, so it never opens a file or an address.
package xmlscan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"sync"

	"github.com/orisano/gosax"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/docmesh/docmesh/libs/parsers/flow"
)

const (
	// maxDepth bounds the recursion of the parsers that follow the document's nesting.
	maxDepth    = 4096
	bufferBytes = 32 << 10
)

// Characters is the name under which Content reports character data.
const Characters = ""

// ErrMalformed is the cause of every error that lies in the XML itself.
var ErrMalformed = errors.New("malformed XML")

// Scanner is a position in a document. It keeps its first error, after which every walk ends.
// What Name, Attr and Chars describe changes as soon as the position moves on.
type Scanner struct {
	source source
	events *gosax.Reader
	err    error
	depth  int

	name       string
	unsplit    []byte
	attributes []attribute
	chars      []byte
	// selfClosed is set while the current element still owes its end.
	selfClosed bool
	*memory
}

type attribute struct {
	name, value []byte
	prefixed    bool
}

type token int

const (
	done token = iota
	start
	end
	chars
)

// New returns a Scanner before the root element of r.
func New(r io.Reader) *Scanner {
	kept, _ := spareMemory.Get().(*memory)
	s := &Scanner{source: source{Reader: UTF8(r)}, memory: kept}
	s.events = gosax.NewReaderBuf(&s.source, s.buffer[:0])
	return s
}

// memory is passed on between Scanners, because a package has dozens of small parts.
type memory struct {
	buffer [bufferBytes]byte
	names  [256]string
}

var spareMemory = sync.Pool{New: func() any { return &memory{} }}

// Release lets a later Scanner use the memory of this one, which must not be used again.
func (s *Scanner) Release() {
	spareMemory.Put(s.memory)
	s.memory, s.events = nil, nil
}

// source tells a failure to read from a fault in what was read.
type source struct {
	io.Reader
	err error
}

func (s *source) Read(buffer []byte) (int, error) {
	// The buffer doubles whenever one token fills it.
	if len(buffer) >= flow.LongestBlock {
		s.err = flow.ErrLongBlock
		return 0, s.err
	}
	n, err := s.Reader.Read(buffer)
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// UTF8 decodes a document as its byte order mark or its declaration says.
func UTF8(r io.Reader) io.Reader {
	const longestDeclaration = 128
	buffered := bufio.NewReaderSize(r, longestDeclaration)
	head, _ := buffered.Peek(longestDeclaration) // an error is returned again by Read
	if bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")) {
		return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	}
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if label := declaredEncoding.FindSubmatch(head); label != nil && !bytes.HasPrefix(bytes.ToLower(label[1]), []byte("utf")) {
		if encoding, err := htmlindex.Get(string(label[1])); err == nil {
			return encoding.NewDecoder().Reader(buffered)
		}
	}
	return buffered
}

// Err returns the first error.
func (s *Scanner) Err() error { return s.err }

// Stop ends every walk with err, unless it is nil or there is an error already.
func (s *Scanner) Stop(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Root moves to the root element.
func (s *Scanner) Root() bool {
	for range s.Children() {
		return true
	}
	s.Stop(fmt.Errorf("%w: no root element", ErrMalformed))
	return false
}

// Children visits the current element's child elements. Whatever the loop's body leaves
// unread of a child is skipped.
func (s *Scanner) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := s.depth; s.seek(depth, depth+1, false); {
			if !yield(s.name) {
				return
			}
		}
	}
}

// Content is Children with the character data between them, named Characters.
func (s *Scanner) Content() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := s.depth; s.seek(depth, depth+1, true); {
			if !yield(s.name) {
				return
			}
		}
	}
}

// Descendants visits every element inside the current one that the loop's body leaves unread.
func (s *Scanner) Descendants() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := s.depth; s.seek(depth, maxDepth, false); {
			if !yield(s.name) {
				return
			}
		}
	}
}

// Skip moves past the end of the current element.
func (s *Scanner) Skip() { s.seek(s.depth, 0, false) }

// Name returns the current element's local name.
func (s *Scanner) Name() string { return s.name }

// Chars returns the character data that Content has just reported.
func (s *Scanner) Chars() []byte { return s.chars }

// AppendText appends all character data up to the end of the current element.
func (s *Scanner) AppendText(text []byte) []byte {
	for depth := s.depth; s.seek(depth, maxDepth, true); {
		if s.name == Characters {
			text = append(text, s.chars...)
		}
		if len(text) > flow.LongestBlock {
			s.Stop(flow.ErrLongBlock)
		}
	}
	return text
}

// Text returns all character data up to the end of the current element.
func (s *Scanner) Text() string {
	var short [128]byte
	return string(s.AppendText(short[:0]))
}

// Attr returns the value of the first attribute with this local name, or "".
func (s *Scanner) Attr(name string) string { return s.unescaped(s.find(name, false)) }

// PrefixedAttr is Attr for an attribute in a namespace: it tells r:id from id.
func (s *Scanner) PrefixedAttr(name string) string { return s.unescaped(s.find(name, true)) }

// RawAttr is Attr without the copy, for values that hold no entities.
func (s *Scanner) RawAttr(name string) []byte { return s.find(name, false) }

// IntAttr returns an attribute's value as a number, or fallback.
func (s *Scanner) IntAttr(name string, fallback int) int {
	value := s.find(name, false)
	if len(value) == 0 {
		return fallback
	}
	number, err := strconv.ParseInt(string(value), 10, 32)
	if err != nil {
		return fallback
	}
	return int(number)
}

// seek moves to the next element, or run of characters, that lies inside the element at
// depth and no deeper than deepest.
func (s *Scanner) seek(depth, deepest int, withChars bool) bool {
	for s.depth >= depth {
		kind, raw := s.next()
		switch {
		case kind == done:
			return false
		case kind == start && s.depth <= deepest:
			s.enter(raw)
			return true
		case kind == chars && withChars && s.depth < deepest:
			s.name, s.chars = Characters, s.decode(raw)
			return true
		}
	}
	return false
}

func (s *Scanner) next() (token, []byte) {
	if s.selfClosed {
		s.selfClosed = false
		s.depth--
		return end, nil
	}
	for s.err == nil {
		event, err := s.events.Event()
		if err != nil && !errors.Is(err, io.EOF) {
			s.err = cmp.Or(s.source.err, fmt.Errorf("%w: its markup is unknown", ErrMalformed))
			break
		}
		switch event.Type() {
		case gosax.EventStart:
			if s.depth++; s.depth >= maxDepth {
				s.err = fmt.Errorf("%w: elements nest deeper than %d", ErrMalformed, maxDepth)
				return done, nil
			}
			s.selfClosed = event.Bytes[len(event.Bytes)-2] == '/'
			return start, event.Bytes
		case gosax.EventEnd:
			s.depth--
			return end, nil
		case gosax.EventText, gosax.EventCData:
			return chars, event.Bytes
		case gosax.EventComment, gosax.EventProcessingInstruction, gosax.EventDocType:
		default:
			if s.depth > 0 {
				s.err = fmt.Errorf("%w: it ends inside an element", ErrMalformed)
			}
			return done, nil
		}
	}
	return done, nil
}

// enter splits a start tag. Names repeat, so a small cache spares nearly every allocation.
func (s *Scanner) enter(tag []byte) {
	var name []byte
	name, s.unsplit = gosax.Name(tag)
	s.attributes = s.attributes[:0]
	var hash byte
	local := 0
	for i, c := range name {
		if hash = hash*31 + c; c == ':' {
			hash, local = 0, i+1
		}
	}
	if name = name[local:]; len(name) == 0 {
		s.Stop(fmt.Errorf("%w: an element has no name", ErrMalformed))
	}
	if s.names[hash] != string(name) {
		s.names[hash] = string(name)
	}
	s.name = s.names[hash]
}

func (s *Scanner) find(name string, prefixed bool) []byte {
	if len(s.unsplit) > 0 {
		s.split()
	}
	for _, a := range s.attributes {
		if string(a.name) == name && (a.prefixed || !prefixed) {
			return a.value
		}
	}
	return nil
}

// split reads a tag's attributes in one pass, when the first is asked for.
func (s *Scanner) split() {
	tag := s.unsplit
	s.unsplit = nil
	for at, start, end := 0, 0, 0; at < len(tag); at++ {
		switch c := tag[at]; {
		case c == '"' || c == '\'':
			from := at + 1
			for at = from; at < len(tag) && tag[at] != c; {
				at++
			}
			s.attributes = append(s.attributes, attribute{tag[start:end], tag[from:at], start > 0 && tag[start-1] == ':'})
		case c <= ' ' || c == '=' || c == ':':
		case at == end:
			end++
		default:
			start, end = at, at+1
		}
	}
}

func (s *Scanner) unescaped(value []byte) string {
	if bytes.IndexByte(value, '&') >= 0 {
		value = s.decode(bytes.Clone(value))
	}
	return string(value)
}

// decode turns character data into text, in place.
func (s *Scanner) decode(raw []byte) []byte {
	if section, ok := bytes.CutPrefix(raw, []byte("<![CDATA[")); ok {
		return bytes.TrimSuffix(section, []byte("]]>"))
	}
	text, err := gosax.Unescape(raw)
	if err != nil {
		// The library's error would quote the document.
		s.Stop(fmt.Errorf("%w: an entity is unknown", ErrMalformed))
	}
	return text
}
