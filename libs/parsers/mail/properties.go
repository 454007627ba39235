package mail

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/docmesh/docmesh/libs/parsers/charset"
	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// Property types and stream names, from [MS-OXMSG].
const (
	typeInteger = 0x0003
	typeObject  = 0x000D
	typeString8 = 0x001E
	typeString  = 0x001F
	typeTime    = 0x0040
	typeBinary  = 0x0102

	propertyStream = "__properties_version1.0"
)

func streamName(id, kind int) string { return fmt.Sprintf("__substg1.0_%04X%04X", id, kind) }

// properties are those of a message, a recipient or an attachment.
type properties struct {
	storage *ole.Storage
	fixed   map[int]int
	// named holds the ids of named properties, by set and name. A name that the file lacks gets 0, which no property has.
	named map[int]map[int]int
	// charset is the label for strings that are not Unicode.
	charset string
	// failure, shared by the whole file, is the last error in reading a stream.
	failure *error
}

// of returns the properties of a storage inside this one, whose property stream starts with headerSize bytes.
func (p properties) of(storage *ole.Storage, headerSize int) properties {
	const entrySize = 16
	p.storage, p.fixed = storage, map[int]int{}
	for entry := range slices.Chunk(p.stream(propertyStream).From(headerSize), entrySize) {
		switch entry.U16(0) {
		case typeInteger:
			p.fixed[entry.U16(2)] = entry.U32(8)
		case typeTime:
			p.fixed[entry.U16(2)] = entry.U32(8) | entry.U32(12)<<32
		}
	}
	if own := p.codePage(propMessageCodePage); own != "" {
		p.charset = own
	}
	return p
}

// namedIDs finds the ids that a file gives to the names in Outlook's own sets, whose GUIDs differ only
// in their first number. The top storage lists them for all its messages.
func namedIDs(top properties) map[int]map[int]int {
	const guids, entries, entrySize, guidSize, firstListedGUID, firstNamedID = 2, 3, 8, 16, 3, 0x8000
	const outlookGUID = "\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"
	top.storage = top.storage.Storage("__nameid_version1.0")
	sets, ids := office.Bytes(top.binary(guids)), map[int]map[int]int{appointmentSet: {}, contactSet: {}}
	for entry := range slices.Chunk(office.Bytes(top.binary(entries)), entrySize) {
		isNumeric, guid := entry.U16(4)&1 == 0, sets.Slice((entry.U16(4)>>1-firstListedGUID)*guidSize, guidSize)
		if set := ids[guid.U32(0)]; set != nil && isNumeric && string(guid.From(4)) == outlookGUID {
			set[entry.U32(0)] = firstNamedID + entry.U16(6)
		}
	}
	return ids
}

// children returns the recipients or the attachments, in their order.
func (p properties) children(prefix string) []properties {
	var found []properties
	for _, storage := range p.storage.Storages() {
		if strings.HasPrefix(strings.ToLower(storage.Name), prefix) {
			found = append(found, p.of(storage, childHeader))
		}
	}
	slices.SortStableFunc(found, func(a, b properties) int { return strings.Compare(a.storage.Name, b.storage.Name) })
	return found
}

// codePage returns the label of the code page that a property names, or "" if it names none that is known.
func (p properties) codePage(id int) string {
	page := office.CodePage(p.fixed[id])
	if page != office.Western && page.Encoding() == office.Western.Encoding() {
		return ""
	}
	label, _ := htmlindex.Name(page.Encoding()) // Without a label, the encoding is guessed.
	return label
}

func (p properties) stream(name string) office.Bytes {
	content, err := p.storage.Read(name)
	if err != nil {
		*p.failure = err
	}
	return content
}

func (p properties) binary(id int) []byte { return p.stream(streamName(id, typeBinary)) }

func (p properties) text(id int) string {
	if wide := p.stream(streamName(id, typeString)); wide != nil {
		return strings.TrimRight(wide.UTF16(), "\x00")
	}
	return charset.Label(bytes.TrimRight(p.stream(streamName(id, typeString8)), "\x00"), p.charset)
}
