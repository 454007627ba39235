// Package ocr is the contract of a text recognition engine.
package ocr

import (
	"context"
	"image"

	"github.com/docmesh/docmesh/libs/document"
)

// Engine reads pictures of text, one at a time.
type Engine interface {
	// Name identifies the engine and its models in results, such as "pp-ocrv6-small".
	Name() string
	// Recognise finds the lines of a page, whatever its rotation or skew.
	Recognise(ctx context.Context, page image.Image) (Result, error)
	Close() error
}

// Result is a recognised page.
type Result struct {
	// Lines are in no particular order. Their boxes are on the upright page.
	Lines []document.Line
	// Unread is about how many characters look like print and are in none of Lines.
	Unread int
	// Aspect is the upright page's width over its height.
	Aspect float32
	// Rotation is the clockwise turn, in degrees, that made the page upright, skew included.
	Rotation float64
	// Growth is the share by which the upright page is taller than the turned picture, to hold every line.
	Growth float32
}
