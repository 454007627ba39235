package mail

import (
	"slices"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// The named properties of appointments and meeting requests, from [MS-OXOCAL].
const (
	// appointmentSet is the GUID 00062002-0000-0000-C000-000000000046.
	appointmentSet = "\x02\x20\x06\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"

	nameLocation   = 0x8208
	nameStart      = 0x820D
	nameEnd        = 0x820E
	nameRecurrence = 0x8232
	nameStartZone  = 0x825E
)

// appointmentIDs finds the ids that a file gives to those names. The top storage lists them for all its messages.
func appointmentIDs(top properties) map[int]int {
	const guids, entries, entrySize, guidSize, firstListedGUID, firstNamedID = 2, 3, 8, 16, 3, 0x8000
	top.storage = top.storage.Storage("__nameid_version1.0")
	sets, ids := office.Bytes(top.binary(guids)), map[int]int{}
	for entry := range slices.Chunk(office.Bytes(top.binary(entries)), entrySize) {
		isNumeric, set := entry.U16(4)&1 == 0, entry.U16(4)>>1-firstListedGUID
		if isNumeric && string(sets.Slice(set*guidSize, guidSize)) == appointmentSet {
			ids[entry.U32(0)] = firstNamedID + entry.U16(6)
		}
	}
	return ids
}

// appointment returns the lines that say when and where, and is empty for other messages.
func appointment(p properties) string {
	moment := func(name int) string {
		ticks := p.fixed[p.named[name]]
		if ticks == 0 {
			return ""
		}
		return inZone(fromTicks(ticks), p.binary(p.named[nameStartZone])).Format(time.RFC1123Z)
	}
	var lines []string
	for _, line := range [][2]string{
		{"Start", moment(nameStart)}, {"End", moment(nameEnd)},
		{"Recurrence", p.text(p.named[nameRecurrence])}, {"Location", p.text(p.named[nameLocation])},
	} {
		if line[1] != "" {
			lines = append(lines, line[0]+": "+line[1])
		}
	}
	return strings.Join(lines, "\n")
}

// inZone gives the time on the organiser's clock, by the effective rule of a time zone definition. Without one it stays UTC.
func inZone(moment time.Time, definition office.Bytes) time.Time {
	const ruleSize, effective = 66, 2
	for rule := range slices.Chunk(definition.From(4+definition.U16(2)), ruleSize) {
		if rule.U16(4)&effective == 0 {
			continue
		}
		// A bias is in minutes behind UTC.
		standard, daylight := time.FixedZone("", -60*(rule.I32(22)+rule.I32(26))), time.FixedZone("", -60*(rule.I32(22)+rule.I32(30)))
		ends, begins := clockChange(rule.From(34), moment.Year(), daylight), clockChange(rule.From(50), moment.Year(), standard)
		// In the south, summer time ends earlier in the year than it begins.
		between, south := moment.Before(begins) != moment.Before(ends), ends.Before(begins)
		if changes := rule.U16(36) != 0; changes && between != south {
			return moment.In(daylight)
		}
		return moment.In(standard)
	}
	return moment
}

// clockChange reads a SYSTEMTIME whose day counts a weekday within its month, with 5 for the last.
func clockChange(date office.Bytes, year int, zone *time.Location) time.Time {
	first := time.Date(year, time.Month(date.U16(2)), 1, date.U16(8), date.U16(10), 0, 0, zone)
	change := first.AddDate(0, 0, (date.U16(4)-int(first.Weekday())+7)%7+7*(date.U16(6)-1))
	if change.Month() != first.Month() {
		return change.AddDate(0, 0, -7)
	}
	return change
}
