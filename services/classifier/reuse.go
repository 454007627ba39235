package classifier

import (
	"context"
	"slices"
	"time"

	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
)

// lookAhead asks about many runs at once, which spares most of a burst a query each.
func (c classifier) lookAhead(ctx context.Context, messages []*stage.Message[job]) ([]stage.Result, error) {
	runs := make([]store.Run, len(messages))
	for i, message := range messages {
		runs[i] = message.Run
	}
	asked := time.Now()
	unread, _ := c.Store.Unread(ctx, runs, c.version) // Without an answer, each message asks for itself.
	for _, message := range messages {
		if slices.Contains(unread, message.Run) {
			message.Body.unreadAt = asked
		}
	}
	return make([]stage.Result, len(messages)), nil
}

// findFinished trusts the look ahead for a moment. At worst a file is parsed in vain: the writer has the fence.
func (c classifier) findFinished(ctx context.Context, message *stage.Message[job]) (store.Reuse, error) {
	const moment = 5 * time.Second
	if time.Since(message.Body.unreadAt) < moment {
		return store.Reuse{Current: true}, nil
	}
	return c.Store.FindFinished(ctx, message.Run, c.version)
}
