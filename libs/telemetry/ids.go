package telemetry

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"

	"go.opentelemetry.io/otel/trace"
)

type seedKey struct{}

// WithTraceSeed makes a trace that begins in ctx take its id from seed, so that
// a message without a trace begins the same one each time it is delivered.
func WithTraceSeed(ctx context.Context, seed []byte) context.Context {
	return context.WithValue(ctx, seedKey{}, seed)
}

// ids is the SDK's IDGenerator.
type ids struct{}

func (i ids) NewIDs(ctx context.Context) (id trace.TraceID, _ trace.SpanID) {
	if seed, ok := ctx.Value(seedKey{}).([]byte); ok {
		sum := sha256.Sum256(seed)
		copy(id[:], sum[:])
	} else {
		binary.BigEndian.PutUint64(id[:8], rand.Uint64()|1)
		binary.BigEndian.PutUint64(id[8:], rand.Uint64())
	}
	return id, i.NewSpanID(ctx, id)
}

func (ids) NewSpanID(context.Context, trace.TraceID) (id trace.SpanID) {
	binary.BigEndian.PutUint64(id[:], rand.Uint64()|1) // Zero is no id.
	return id
}
