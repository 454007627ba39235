package gateway

import (
	"encoding/base64"
	"encoding/json"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// MaxItems is the most tasks, ids or dead letters in one request or page.
const MaxItems = 1000

func checkCount(count int, what string) error {
	if count > MaxItems {
		return invalid("a request takes at most %d %s, and this one has %d", MaxItems, what, count)
	}
	return nil
}

func pageSize(asked int32) int {
	const usual = 100
	if asked <= 0 {
		return usual
	}
	return min(int(asked), MaxItems)
}

// page lists one item more than size, to learn whether another page follows.
func page[T any](size int, list func(limit int) ([]T, error)) (items []T, more bool, err error) {
	items, err = list(size + 1)
	return items[:min(size, len(items))], len(items) > size, err
}

// writeCursor makes a page token of where a list goes on.
func writeCursor(cursor any) string {
	text, _ := json.Marshal(cursor) // Cursors hold only numbers, text and times of this era.
	return base64.RawURLEncoding.EncodeToString(text)
}

// readCursor returns the zero cursor for the first page.
func readCursor[Cursor any](token string) (cursor Cursor, err error) {
	if text, err := base64.RawURLEncoding.DecodeString(token); token != "" && (err != nil || json.Unmarshal(text, &cursor) != nil) {
		return cursor, invalid("pageToken is not one that this call gave out")
	}
	return cursor, nil
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func timeOf(stamp *timestamppb.Timestamp) *time.Time {
	if stamp == nil {
		return nil
	}
	return new(stamp.AsTime())
}

func stampOf(at *time.Time) *timestamppb.Timestamp {
	if at == nil {
		return nil
	}
	return timestamppb.New(*at)
}
