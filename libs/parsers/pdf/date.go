package pdf

import (
	"strings"
	"time"
)

// dateForms pairs the ways in which a PDF writes a date, less its apostrophes, with ISO 8601 of the same precision.
var dateForms = [][2]string{
	{"20060102150405Z0700", time.RFC3339},
	{"20060102150405Z07", time.RFC3339},
	{"200601021504Z0700", time.RFC3339},
	{"20060102150405", "2006-01-02T15:04:05"},
	{"200601021504", "2006-01-02T15:04"},
	{"20060102", time.DateOnly},
	{"200601", "2006-01"},
	{"2006", "2006"},
	{time.RFC3339, time.RFC3339},
}

// isoDate converts a date such as D:20240528143000+08'00', and returns "" for anything else.
func isoDate(date string) string {
	date = strings.ReplaceAll(strings.TrimPrefix(date, "D:"), "'", "")
	if utc := strings.IndexByte(date, 'Z'); utc >= 0 {
		date = date[:utc+1]
	}
	for _, form := range dateForms {
		if parsed, err := time.Parse(form[0], date); err == nil {
			return parsed.Format(form[1])
		}
	}
	return ""
}
