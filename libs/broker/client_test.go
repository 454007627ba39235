package broker_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func TestAProducerThatHasLostItsBrokersIsReplaced(t *testing.T) {
	t.Parallel()
	client := pipetest.Kafka(t)
	require.NoError(t, client.LoseBrokers(pipetest.FreeAddress(t)))
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithTimeout(t.Context(), pipetest.Patience)
	defer cancel()
	healthy := func() bool {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		return client.Probe(ctx) == nil
	}

	published := make(chan error, 1)
	background.Go(func() {
		published <- client.Publish(ctx, broker.Record{Topic: client.Config().Topics.Done, Value: []byte("waiting")})
	})
	require.False(t, healthy())

	background.Go(func() { _ = client.Watch(ctx) })
	pipetest.Await(t, "the client is connected again", healthy)
	require.NoError(t, <-published)
}
