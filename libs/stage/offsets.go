package stage

import "container/list"

// offsets tracks which of a partition's messages are unfinished. Its memory grows with those
// alone, so any amount of work can finish behind one slow message. Offsets need not be contiguous.
type offsets struct {
	// unfinished holds offsets in rising order.
	unfinished list.List
	// next is one past the highest offset seen, or 0 before any.
	next int64
}

// start tracks an offset, which must be at least next.
func (o *offsets) start(offset int64) *list.Element {
	o.next = offset + 1
	return o.unfinished.PushBack(offset)
}

func (o *offsets) finish(started *list.Element) { o.unfinished.Remove(started) }

// skipTo notes that there is no message before offset that has not been seen, as after a transaction's marker.
func (o *offsets) skipTo(offset int64) { o.next = max(o.next, offset) }

// committable is the offset before which everything has finished, or 0 if nothing is known.
func (o *offsets) committable() int64 {
	if first := o.unfinished.Front(); first != nil {
		offset, _ := first.Value.(int64)
		return offset
	}
	return o.next
}
