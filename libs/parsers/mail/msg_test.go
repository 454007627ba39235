package mail_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/mail"
	"github.com/docmesh/docmesh/libs/parsers/ole"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
)

func stream(tag, content string) ole.Entry {
	return ole.Entry{Name: "__substg1.0_" + tag, Data: []byte(content)}
}

func unicodeStream(id, text string) ole.Entry {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
	return stream(id+"001F", string(data))
}

// fixed is a property stream, from pairs of tag and value.
func fixed(headerSize int, pairs ...uint64) ole.Entry {
	data, _ := binary.Append(make([]byte, headerSize), binary.LittleEndian, pairs)
	return ole.Entry{Name: "__properties_version1.0", Data: data}
}

func attachment(number string, entries ...ole.Entry) ole.Entry {
	return ole.Entry{Name: "__attach_version1.0_#0000000" + number, Entries: append(entries, fixed(8))}
}

func outlookMessage(tb testing.TB) []byte {
	tb.Helper()
	return ole.Write(
		fixed(32, 0x00390040, 133613352000000000, 0x3FFD0003, 950, 0x3FDE0003, 936),
		stream("0037001E", "\xa6\x58\xac\xf9"), unicodeStream("0C1A", "Ann"), unicodeStream("0C1F", "/O=EXCHANGE/CN=ANN"),
		unicodeStream("1000", "plain"), stream("10130102", "<p>"+gbkAmount+"<img src='cid:scan'>"),
		ole.Entry{Name: "__recip_version1.0_#00000000", Entries: []ole.Entry{
			fixed(8, 0x0C150003, 2), unicodeStream("3001", "Bob"), unicodeStream("39FE", "bob@example.com"),
		}},
		attachment("2", ole.Entry{Name: "__substg1.0_3701000D", Entries: []ole.Entry{
			fixed(24), unicodeStream("0037", "转发"), unicodeStream("1000", "内文"),
			attachment("0", unicodeStream("3707", "内.txt"), stream("37010102", "inner")),
		}}),
		attachment("0", unicodeStream("3712", "scan"), unicodeStream("370E", "image/png"), stream("37010102", string(parsertest.PNG(tb, 200, 100)))),
		attachment("1", unicodeStream("3707", "object"), ole.Entry{Name: "__substg1.0_3701000D", Entries: []ole.Entry{{Name: "CONTENTS", Data: []byte("packed")}}}),
	)
}

func TestOutlookMessage(t *testing.T) {
	doc := parse(t, string(outlookMessage(t)))
	assert.Equal(t, "msg", doc.Type)
	assert.Equal(t, "Subject: 合約\nFrom: Ann\nCc: Bob <bob@example.com>\nDate: Tue, 28 May 2024 02:00:00 +0000\n合同金额\n\npacked\n\nSubject: 转发\n内文\n\ninner", doc.Text())
	assert.Equal(t, []document.Member{{Path: "object", Type: "txt"}, {Path: "转发", Type: "eml"}, {Path: "转发/内.txt", Type: "txt"}}, doc.Members)
	assert.Len(t, doc.Scans(), 1)
}

// meeting lasts 30 seconds.
func meeting(headerSize int, start time.Time, zone []byte) []ole.Entry {
	ticks := func(moment time.Time) uint64 { return uint64(moment.Unix()+11_644_473_600) * 10_000_000 }
	return []ole.Entry{
		fixed(headerSize, 0x80010040, ticks(start), 0x80020040, ticks(start.Add(30*time.Second))),
		unicodeStream("0037", "Review"), unicodeStream("1000", "Agenda"),
		unicodeStream("8000", "三楼会议室"), stream("80030102", string(zone)), unicodeStream("8004", "of another set"),
	}
}

var meetingNames = ole.Entry{Name: "__nameid_version1.0", Entries: []ole.Entry{
	stream("00020102", string(parsertest.Binary(0x62008, 0, 0xC0, 0x46000000, 0x62002, 0, 0xC0, 0x46000000))),
	stream("00030102", string(parsertest.Binary(0x8208, 0x00008, 0x820D, 0x10008, 0x820E, 0x20008, 0x825E, 0x30008, 0x8208, 0x40006))),
}}

// zone has a rule that no longer holds, and then one whose clocks change at 2:00 on the given Sundays.
func zone(bias int, endMonth, endSunday, beginMonth, beginSunday uint16) []byte {
	sunday := func(month, count uint16) [8]uint16 { return [8]uint16{1: month, 3: count, 4: 2} }
	return parsertest.Binary(0x80102, 0x10002, "Z\x00\x02\x00", make([]byte, 66),
		0x3E0102, 2, make([]byte, 14), bias, 0, -60, sunday(endMonth, endSunday), sunday(beginMonth, beginSunday))
}

func TestAppointment(t *testing.T) {
	pacific, london, sydney := zone(480, 11, 1, 3, 2), zone(0, 10, 5, 3, 5), zone(-600, 4, 1, 10, 1)
	for want, zone := range map[string][]byte{
		"Tue, 28 May 2024 02:00:00 +0000": nil,
		"Tue, 28 May 2024 00:00:00 +0800": zone(-480, 0, 0, 0, 0),
		"Sun, 10 Mar 2024 01:59:00 -0800": pacific,
		"Sun, 10 Mar 2024 03:00:00 -0700": pacific,
		"Sun, 03 Nov 2024 01:00:00 -0800": pacific,
		"Sat, 26 Oct 2024 09:00:00 +0100": london,
		"Mon, 28 Oct 2024 09:00:00 +0000": london,
		"Mon, 15 Jan 2024 09:00:00 +1100": sydney,
		"Tue, 28 May 2024 09:00:00 +1000": sydney,
	} {
		start, err := time.Parse(time.RFC1123Z, want)
		require.NoError(t, err)
		want = "Subject: Review\nStart: " + want + "\nEnd: " + strings.Replace(want, ":00 ", ":30 ", 1) + "\nLocation: 三楼会议室\nAgenda"
		assert.Equal(t, want, parse(t, string(ole.Write(append(meeting(32, start, zone), meetingNames)...))).Text())
		forwarded := ole.Write(fixed(32), meetingNames, attachment("0", ole.Entry{Name: "__substg1.0_3701000D", Entries: meeting(24, start, zone)}))
		assert.Contains(t, parse(t, string(forwarded)).Text(), want)
	}
}

func TestContact(t *testing.T) {
	card := func(class string) string {
		return parse(t, string(ole.Write(
			fixed(32), unicodeStream("001A", class), unicodeStream("1000", "Met in May"),
			unicodeStream("3001", "Ann Lee"), unicodeStream("3A16", "华东贸易"), unicodeStream("3A1C", "+1 555 0100"), stream("3A24001E", "555 0101"),
			unicodeStream("3A5D", "2 Elm Road"), unicodeStream("3A5A", "Canada"),
			unicodeStream("8000", "/o=Exchange/cn=ann"), unicodeStream("8001", "ann@example.com"), unicodeStream("8002", "lee@example.org"),
			unicodeStream("8003", "1 Main Street\r\nSpringfield 12345"), unicodeStream("8004", "1 Main Street"),
			ole.Entry{Name: "__nameid_version1.0", Entries: []ole.Entry{
				stream("00020102", string(parsertest.Binary(0x62004, 0, 0xC0, 0x46000000))),
				stream("00030102", string(parsertest.Binary(0x8083, 0x00006, 0x8084, 0x10006, 0x8093, 0x20006, 0x801B, 0x30006, 0x8045, 0x40006))),
			}},
		))).Text()
	}
	assert.Equal(t, "Name: Ann Lee\nCompany: 华东贸易\nEmail: ann@example.com\nEmail 2: lee@example.org\nMobile phone: +1 555 0100\nBusiness fax: 555 0101\n"+
		"Business address: 1 Main Street, Springfield 12345\nHome address: 2 Elm Road, Canada\nMet in May", card("IPM.Contact"))
	assert.Equal(t, "Met in May", card("IPM.Note"))
}

// compressedRTF takes "{\rtf1\ansi" from the preset window and adds " Pay" twice, the second time by reference.
const compressedRTF = "\x00\x00\x00\x00\x14\x00\x00\x00LZFu\x00\x00\x00\x00" + "\xa1\x00\x09 Pay\x0d\xa2}\x0e\x30"

func TestBodyOnlyInRTF(t *testing.T) {
	// No RTF format is listed, so the test sees the unpacked bytes as text.
	doc := parse(t, string(ole.Write(fixed(32), stream("10090102", compressedRTF))))
	assert.Equal(t, `{\rtf1\ansi Pay Pay}`, doc.Text())

	doc = parse(t, string(ole.Write(fixed(32), unicodeStream("0037", "Subject"), stream("10090102", "no such method of packing"))))
	require.Len(t, doc.Members, 1)
	assert.Equal(t, fault.Corrupt, doc.Members[0].Error.Code)
}

func TestOutlookRefusals(t *testing.T) {
	whole := outlookMessage(t)
	assert.Equal(t, fault.Corrupt, parsertest.Refusal(t, parsertest.File(whole[:len(whole)/2]), formats...).Code)
	sealed := ole.Write(fixed(32), unicodeStream("001A", "IPM.Note.SMIME"))
	assert.Equal(t, fault.Encrypted, parsertest.Refusal(t, parsertest.File(sealed), formats...).Code)
}

func FuzzMSG(f *testing.F) {
	parsertest.Fuzz(f, mail.MSG, outlookMessage(f),
		ole.Write(append(meeting(32, time.Unix(0, 0), zone(480, 11, 1, 3, 2)), meetingNames)...), ole.Write(fixed(32), stream("10090102", compressedRTF)))
}
