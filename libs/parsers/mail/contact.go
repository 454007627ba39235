package mail

import (
	"cmp"
	"strings"
)

// contactSet holds the named properties of a contact. Their names and the other ids are from [MS-OXOCNTC].
const contactSet = 0x00062004

// contact returns who a contact is and how to reach them, and nothing for other messages.
func contact(p properties) []detail {
	if !strings.HasPrefix(strings.ToLower(p.text(propMessageClass)), "ipm.contact") {
		return nil
	}
	ids := p.named[contactSet]
	// For someone on Exchange, the address is Exchange's name, and the mail address is kept beside it.
	email := func(address, original int) string {
		if text := p.text(ids[address]); strings.Contains(text, "@") {
			return text
		}
		return p.text(ids[original])
	}
	// The whole address is in the order of its country. Some programs store only street, city, state, code and country.
	postal := func(whole int, parts ...int) string {
		var lines []string
		for _, id := range parts {
			lines = append(lines, p.text(id))
		}
		text := cmp.Or(p.text(ids[whole]), strings.Join(lines, "\n"))
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), ", ")
	}
	return []detail{
		{"Name", p.text(propDisplayName)}, {"Job title", p.text(0x3A17)}, {"Department", p.text(0x3A18)}, {"Company", p.text(0x3A16)},
		{"Email", email(0x8083, 0x8084)}, {"Email 2", email(0x8093, 0x8094)}, {"Email 3", email(0x80A3, 0x80A4)},
		{"Primary phone", p.text(0x3A1A)}, {"Mobile phone", p.text(0x3A1C)},
		{"Business phone", p.text(0x3A08)}, {"Business phone 2", p.text(0x3A1B)}, {"Company phone", p.text(0x3A57)},
		{"Home phone", p.text(0x3A09)}, {"Home phone 2", p.text(0x3A2F)}, {"Other phone", p.text(0x3A1F)},
		{"Business fax", p.text(0x3A24)}, {"Home fax", p.text(0x3A25)}, {"Other fax", p.text(0x3A23)},
		{"Business address", postal(0x801B, ids[0x8045], ids[0x8046], ids[0x8047], ids[0x8048], ids[0x8049])},
		{"Home address", postal(0x801A, 0x3A5D, 0x3A59, 0x3A5C, 0x3A5B, 0x3A5A)},
		{"Other address", postal(0x801C, 0x3A63, 0x3A5F, 0x3A62, 0x3A61, 0x3A60)},
		{"Web page", cmp.Or(p.text(ids[0x802B]), p.text(0x3A51))},
	}
}
