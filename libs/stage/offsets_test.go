package stage

import (
	"container/list"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The model keeps every offset ever seen, and works the commit out from scratch.
func TestTheCommitIsAlwaysTheFinishedPrefix(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var (
			tracked    offsets
			unfinished = map[int64]*list.Element{}
			position   = random.Int64N(1000)
			seenUpTo   int64
			last       int64
		)
		for range 200 {
			switch step := random.IntN(10); {
			case step < 5:
				position += random.Int64N(3) // Compaction and transactions leave gaps.
				unfinished[position] = tracked.start(position)
				position++
				seenUpTo = position
			case step < 9 && len(unfinished) > 0:
				offset := slices.Sorted(maps.Keys(unfinished))[random.IntN(len(unfinished))]
				tracked.finish(unfinished[offset])
				delete(unfinished, offset)
			default:
				end := position + random.Int64N(4) - 2 // The end of the partition can be reported late.
				tracked.skipTo(end)
				position, seenUpTo = max(position, end), max(seenUpTo, end)
			}

			want := seenUpTo
			for offset := range unfinished {
				want = min(want, offset)
			}
			require.Equal(t, want, tracked.committable(), "seed %d", seed)
			require.GreaterOrEqual(t, want, last, "seed %d: the commit moved backwards", seed)
			require.Equal(t, len(unfinished), tracked.unfinished.Len(), "seed %d: finished offsets take memory", seed)
			last = want
		}
	}
}
