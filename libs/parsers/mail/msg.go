package mail

import (
	"bytes"
	"cmp"
	"io"
	"mime"
	"strings"
	"time"

	"github.com/jhillyerd/enmime/v2"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/flow"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/markup"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// MSG reads Outlook messages, by turning them into the MIME tree that they stand for.
var MSG = format.Format{Name: "msg", MIME: []string{"application/vnd.ms-outlook"}, Parse: parseMSG}

// Property ids, from [MS-OXPROPS].
const (
	propMessageClass     = 0x001A
	propSubject          = 0x0037
	propSubmitTime       = 0x0039
	propRecipientType    = 0x0C15
	propSenderName       = 0x0C1A
	propSenderAddress    = 0x0C1F
	propDisplayCc        = 0x0E03
	propDisplayTo        = 0x0E04
	propDeliveryTime     = 0x0E06
	propBody             = 0x1000
	propCompressedRTF    = 0x1009
	propHTML             = 0x1013
	propDisplayName      = 0x3001
	propAddress          = 0x3003
	propAttachData       = 0x3701
	propAttachShortName  = 0x3704
	propAttachLongName   = 0x3707
	propAttachMIME       = 0x370E
	propAttachContentID  = 0x3712
	propSMTPAddress      = 0x39FE
	propInternetCodePage = 0x3FDE
	propMessageCodePage  = 0x3FFD
	propSenderSMTP       = 0x5D01
)

// The property stream of each kind of storage starts with a header of its own size.
const (
	topHeader      = 32
	embeddedHeader = 24
	childHeader    = 8
)

func parseMSG(file format.File, out format.Output) error {
	top, err := ole.Open(file.SectionReader)
	if err != nil {
		return err
	}
	p := properties{failure: &err}.of(top, topHeader)
	p.named = namedIDs(p)
	root := toMIME(p)
	if err != nil {
		return err
	}
	return write(root, out)
}

func toMIME(p properties) *enmime.Part {
	root := enmime.NewPart("multipart/mixed")
	if strings.EqualFold(p.text(propMessageClass), "IPM.Note.SMIME") {
		root.ContentType = "multipart/encrypted"
	}
	for name, value := range headersOf(p) {
		if value != "" {
			root.Header.Set(name, value)
		}
	}
	addDetails(root, append(appointment(p), contact(p)...))
	addBody(root, p)
	for _, attachment := range p.children("__attach_") {
		root.AddChild(attachmentPart(attachment))
	}
	return root
}

func headersOf(p properties) map[string]string {
	recipients := map[int][]string{}
	for _, recipient := range p.children("__recip_") {
		kind := recipient.fixed[propRecipientType] & 3
		recipients[kind] = append(recipients[kind], mailbox(recipient, propDisplayName, propSMTPAddress, propAddress))
	}
	headers := map[string]string{
		"Subject": p.text(propSubject),
		"From":    mailbox(p, propSenderName, propSenderSMTP, propSenderAddress),
		"To":      cmp.Or(strings.Join(recipients[1], ", "), p.text(propDisplayTo)),
		"Cc":      cmp.Or(strings.Join(recipients[2], ", "), p.text(propDisplayCc)),
		"Bcc":     strings.Join(recipients[3], ", "),
	}
	if ticks := cmp.Or(p.fixed[propSubmitTime], p.fixed[propDeliveryTime]); ticks != 0 {
		headers["Date"] = ole.Time(ticks).Format(time.RFC1123Z)
	}
	return headers
}

// mailbox leaves out an address that is only Exchange's name for the person.
func mailbox(p properties, nameID, smtpID, addressID int) string {
	name, address := p.text(nameID), cmp.Or(p.text(smtpID), p.text(addressID))
	if name == "" || name == address || !strings.Contains(address, "@") {
		return cmp.Or(name, address)
	}
	return name + " <" + address + ">"
}

// detail is a line that an appointment or a contact has before its body.
type detail struct{ label, value string }

func addDetails(root *enmime.Part, details []detail) {
	var lines []string
	for _, line := range details {
		if value := strings.TrimSpace(line.value); value != "" {
			lines = append(lines, line.label+": "+value)
		}
	}
	if lines != nil {
		root.AddChild(newPart(typeText, []byte(strings.Join(lines, "\n"))))
	}
}

// addBody takes the richest form that the message has. RTF is read as an attachment, by its own format.
func addBody(root *enmime.Part, p properties) {
	page := p.text(propHTML)
	if raw := p.binary(propHTML); raw != nil {
		page = charset.Label(raw, cmp.Or(p.codePage(propInternetCodePage), markup.Declared(string(raw))))
	}
	switch text := p.text(propBody); {
	case strings.Trim(page, "\x00 \r\n") != "":
		root.AddChild(newPart(typeHTML, []byte(page)))
	case strings.TrimSpace(text) != "" || p.binary(propCompressedRTF) == nil:
		root.AddChild(newPart(typeText, []byte(text)))
	default:
		body := newPart("application/rtf", nil)
		body.FileName = "body.rtf"
		if body.Content = decompressRTF(p.binary(propCompressedRTF)); body.Content == nil {
			body.ContentType = typeDamaged
		}
		root.AddChild(body)
	}
}

func newPart(contentType string, content []byte) *enmime.Part {
	part := enmime.NewPart(contentType)
	part.Content = content
	return part
}

func attachmentPart(p properties) *enmime.Part {
	part := newPart("application/octet-stream", p.binary(propAttachData))
	part.Disposition, part.ContentID = "attachment", strings.Trim(p.text(propAttachContentID), "<>")
	part.FileName = cmp.Or(p.text(propAttachLongName), p.text(propAttachShortName), p.text(propDisplayName))
	if kind, _, _ := mime.ParseMediaType(p.text(propAttachMIME)); strings.HasPrefix(kind, "image/") || strings.HasPrefix(kind, "application/") {
		part.ContentType = kind
	}
	switch object := p.storage.Storage(streamName(propAttachData, typeObject)); {
	case object.Has(propertyStream):
		nested := toMIME(p.of(object, embeddedHeader))
		nested.Header.Set("MIME-Version", "1.0")
		var encoded bytes.Buffer
		if err := nested.Encode(&encoded); err != nil {
			part.ContentType = typeDamaged
		}
		part.Content, part.FileName = encoded.Bytes(), cmp.Or(part.FileName, nested.Header.Get("Subject"))
	case object.Name != "":
		part.ContentType = typeOLEObject
		object.Attach(flow.New(objectFile{part: part}), part.FileName)
	}
	return part
}

// objectFile puts the file that an OLE object holds into part. Only Attachment is ever called.
type objectFile struct {
	format.Output
	part *enmime.Part
}

func (o objectFile) Attachment(name string, open format.Opener) error {
	source, err := open()
	if err != nil {
		return err
	}
	defer source.Close()
	o.part.ContentType, o.part.FileName = "application/octet-stream", name
	o.part.Content, err = io.ReadAll(source)
	return err
}
