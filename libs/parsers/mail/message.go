package mail

import (
	"cmp"
	"html"
	netmail "net/mail"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jhillyerd/enmime/v2"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/markup"
)

const (
	typeText = "text/plain"
	typeHTML = "text/html"
	// These stand for parts that have no content to give.
	typeOLEObject = "application/x-docmesh-ole-object"
	typeDamaged   = "application/x-docmesh-damaged"
	typeUuencoded = "application/x-docmesh-uuencoded"
)

var (
	errEncrypted = fault.New(fault.Encrypted, "the message is encrypted; open it in a mail program and send its text and attachments")
	errSealed    = fault.New(fault.Unsupported, "the message is wrapped in its S/MIME signature; forward it unsigned, or send its attachments")
	errDamaged   = fault.New(fault.Corrupt, "this part of the message is damaged or cut short; save the message again from the mail program")
)

// message sorts the parts of a MIME tree.
type message struct {
	bodies      []*enmime.Part
	attachments []*enmime.Part
	// pictures holds the pictures that a body can refer to, by address, and shown those that one did.
	pictures map[string]*enmime.Part
	shown    map[*enmime.Part]bool
	// incomplete is set if parts may be missing from the tree.
	incomplete bool
	// undecoded is why a body was left out.
	undecoded error
}

// write reports the headers and the body as pages, and then the attachments.
func write(root *enmime.Part, out format.Output) error {
	m := &message{pictures: map[string]*enmime.Part{}, shown: map[*enmime.Part]bool{}}
	if err := m.sort(root); err != nil {
		return err
	}
	pages := flow.New(out)
	writeHeaders(root, pages, out)
	for _, body := range m.bodies {
		if body.ContentType != typeHTML {
			pages.Paragraph(string(body.Content))
		} else if err := markup.WriteHTML(pages, string(body.Content), m.picture); err != nil {
			return err
		}
	}
	if err := pages.Close(); err != nil {
		return err
	}
	if m.undecoded != nil {
		if err := out.Attachment("body", failing(m.undecoded)); err != nil {
			return err
		}
	}
	for _, part := range m.attachments {
		if !m.shown[part] {
			if err := out.Attachment(nameOf(part), contentOf(part)); err != nil {
				return err
			}
		}
	}
	if m.incomplete {
		return out.Attachment("rest of the message", failing(errDamaged))
	}
	return nil
}

func writeHeaders(root *enmime.Part, pages *flow.Builder, out format.Output) {
	header := func(name string) string {
		return decodeHeader(strings.Join(root.Header.Values(name), ", "), declaredCharset(root))
	}
	var lines []string
	for _, name := range []string{"Subject", "From", "To", "Cc", "Bcc", "Date"} {
		if value := header(name); value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	pages.Paragraph(strings.Join(lines, "\n"))
	metadata := document.Metadata{Title: header("Subject"), Author: header("From")}
	if sent, err := netmail.ParseDate(header("Date")); err == nil {
		metadata.Created = sent.Format(time.RFC3339)
	}
	out.Metadata(metadata)
}

func (m *message) sort(part *enmime.Part) error {
	m.incomplete = m.incomplete || hasProblem(part, enmime.ErrorMissingBoundary) || hasProblem(part, enmime.ErrorMalformedChildPart)
	kind := strings.Replace(part.ContentType, "/x-", "/", 1)
	switch {
	case kind == "multipart/encrypted" || kind == "application/microsoft-rpmsg-message":
		return errEncrypted
	case kind == "application/pkcs7-mime" && part.Parent == nil:
		if strings.Contains(part.Header.Get("Content-Type"), "signed-data") {
			return errSealed
		}
		return errEncrypted
	case kind == "application/pkcs7-signature" || kind == "application/pgp-signature" || kind == "application/applefile":
	case part.FirstChild != nil:
		return m.sortChildren(part)
	case strings.HasPrefix(kind, "multipart/") && len(part.Content) == 0:
		m.incomplete = true
	case isBody(part):
		m.addBody(part)
	case part.Header.Get("Content-Location") != "" && (kind == "text/css" || strings.HasPrefix(kind, "font/") || strings.HasSuffix(kind, "script")):
		// These style a web archive's page.
	default:
		m.attachments = append(m.attachments, part)
		m.pictures["cid:"+part.ContentID], m.pictures[part.Header.Get("Content-Location")] = part, part
	}
	return nil
}

func (m *message) sortChildren(parent *enmime.Part) error {
	first := len(m.bodies)
	for child := parent.FirstChild; child != nil; child = child.NextSibling {
		if err := m.sort(child); err != nil {
			return err
		}
	}
	if parent.ContentType != "multipart/alternative" {
		return nil
	}
	// HTML keeps tables and pictures. The plain form goes, unless it says something else.
	inHTML := map[string]bool{}
	for _, body := range m.bodies[first:] {
		if body.ContentType == typeHTML {
			for _, word := range words(html.UnescapeString(string(body.Content))) {
				inHTML[word] = true
			}
		}
	}
	kept := slices.DeleteFunc(m.bodies[first:], func(body *enmime.Part) bool {
		if body.ContentType == typeHTML {
			return false
		}
		all := words(string(body.Content))
		total := len(all)
		return 5*len(slices.DeleteFunc(all, func(word string) bool { return inHTML[word] })) <= total
	})
	m.bodies = m.bodies[:first+len(kept)]
	return nil
}

// words takes each Chinese character for a word, since a tag may fall between any two.
func words(text string) []string {
	var found []string
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.ContainsFunc(run, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			found = append(found, strings.Split(run, "")...)
		} else {
			found = append(found, run)
		}
	}
	return found
}

func isBody(part *enmime.Part) bool {
	isText := slices.Contains([]string{typeText, typeHTML, "text", ""}, part.ContentType) || strings.HasPrefix(part.ContentType, "multipart/")
	return isText && part.Disposition != "attachment" && part.FileName == ""
}

// picture keeps a part that is no picture among the attachments, whatever refers to it.
func (m *message) picture(address string) format.Opener {
	part := m.pictures[address]
	if part == nil || address == "" || address == "cid:" || !strings.HasPrefix(part.ContentType, "image/") {
		return nil
	}
	m.shown[part] = true
	return contentOf(part)
}

func declaredCharset(part *enmime.Part) string {
	_, parameters, _ := mediaType(part.Header.Get("Content-Type"))
	return parameters["charset"]
}

// addBody makes the part's content UTF-8. A body in an unknown encoding is left out, and listed with that cause.
func (m *message) addBody(body *enmime.Part) {
	_, parameters, _ := mediaType(body.Header.Get("Content-Type"))
	declared := parameters["charset"]
	if declared == "" && body.ContentType == typeHTML {
		declared = markup.Declared(string(body.Content))
	}
	text, err := decodeBody(body.Content, declared)
	if err != nil {
		m.undecoded = err
		return
	}
	if body.ContentType != typeHTML {
		if text = m.withoutUuencoded(text); strings.EqualFold(parameters["format"], "flowed") {
			text = unwrap(text, strings.EqualFold(parameters["delsp"], "yes"))
		}
	}
	body.Content, m.bodies = []byte(text), append(m.bodies, body)
}

func nameOf(part *enmime.Part) string {
	if part.ContentType == "message/rfc822" {
		return cmp.Or(part.FileName, "message.eml")
	}
	return part.FileName
}

func contentOf(part *enmime.Part) format.Opener {
	switch part.ContentType {
	case typeDamaged:
		return failing(errDamaged)
	case typeUuencoded:
		return failing(errUuencoded)
	case typeOLEObject:
		return failing(fault.New(fault.Unsupported, "the attachment is an embedded OLE object; attach it as a file"))
	}
	return opener(part.Content)
}

func hasProblem(part *enmime.Part, name string) bool {
	return slices.ContainsFunc(part.Errors, func(problem *enmime.Error) bool { return problem.Name == name })
}
