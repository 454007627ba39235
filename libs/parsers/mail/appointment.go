package mail

import (
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/parsers/office"
	"github.com/docmesh/docmesh/libs/parsers/ole"
)

// The named properties of appointments and meeting requests, from [MS-OXOCAL].
const (
	appointmentSet = 0x00062002

	nameLocation   = 0x8208
	nameStart      = 0x820D
	nameEnd        = 0x820E
	nameRecurrence = 0x8232
	nameStartZone  = 0x825E
)

// appointment returns the lines that say when and where, which are blank for other messages.
func appointment(p properties) []detail {
	ids := p.named[appointmentSet]
	moment := func(name int) string {
		ticks := p.fixed[ids[name]]
		if ticks == 0 {
			return ""
		}
		return inZone(ole.Time(ticks), p.binary(ids[nameStartZone])).Format(time.RFC1123Z)
	}
	return []detail{
		{"Start", moment(nameStart)}, {"End", moment(nameEnd)},
		{"Recurrence", p.text(ids[nameRecurrence])}, {"Location", p.text(ids[nameLocation])},
	}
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
