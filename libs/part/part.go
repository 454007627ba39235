// Package part cuts a unit of a result into messages that stay far below Kafka's size limit.
package part

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/task"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const maxBytes = 512 << 10

// Digest names packed content.
func Digest(packed []byte) string {
	sum := sha256.Sum256(packed)
	return hex.EncodeToString(sum[:16])
}

// Records cuts a packed document into parts like template. They are keyed by their task,
// so that one writer usually gets them all.
func Records(ctx context.Context, topic string, template *docmeshv1.Part, packed []byte) ([]broker.Record, error) {
	pieces := slices.Collect(slices.Chunk(packed, maxBytes))
	part := proto.CloneOf(template)
	part.Version, part.Digest, part.MadeAt = task.Version, Digest(packed), timestamppb.Now()
	part.Count = int32(len(pieces))

	records := make([]broker.Record, len(pieces))
	id := part.GetRun().GetTaskId()
	for i, piece := range pieces {
		part.Index, part.Data = int32(i), piece
		var err error
		if records[i], err = broker.NewRecord(ctx, topic, id, id, part); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Valid reports whether a part fits its own plan.
func Valid(part *docmeshv1.Part) bool {
	return part.GetUnit() >= 0 && part.GetUnit() < part.GetPlan().GetUnits() &&
		part.GetIndex() >= 0 && part.GetIndex() < part.GetCount() && len(part.GetData()) > 0
}
