package stage_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/pipetest"
)

const (
	doomedVariable = "STAGE_TEST_DOOMED"
	doomedExit     = 42
)

type doomedSettings struct {
	Kafka broker.Config
	Redis cache.Config
}

// runDoomed is a service that dies of the message "poison" while slower, innocent ones are in flight.
func runDoomed(text string) {
	var settings doomedSettings
	if err := json.Unmarshal([]byte(text), &settings); err != nil {
		panic(err)
	}
	kafka, err := broker.Open(settings.Kafka)
	if err != nil {
		panic(err)
	}
	deps := usualDeps(kafka, nil)
	deps.Log = zerolog.New(os.Stdout)
	deps.Consumer.SessionTimeout, deps.Policy.SuspectAfter, deps.Policy.DeathsAlone = 6*time.Second, 1, 2
	panic(runStage(context.Background(), deps, settings.Redis, settings.Kafka.Route().Fetcher, usualConfig(), each(func(ctx context.Context, m *message) error {
		health.Sleep(ctx, 500*time.Millisecond)
		if m.Body == "poison" {
			os.Exit(doomedExit)
		}
		health.Sleep(ctx, 500*time.Millisecond)
		return nil
	}), func(context.Context) error { return nil }))
}

func TestAMessageThatKillsTheServiceIsCutOffAndItsNeighboursAreNotBlamed(t *testing.T) {
	r := setup(t)
	r.send("one key", "before", "poison", "after")
	settings, err := json.Marshal(doomedSettings{r.kafka.Config(), r.redis})
	require.NoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	deaths := make(chan int)
	var output strings.Builder
	go func() {
		count := 0
		for ; ; count++ {
			service := exec.CommandContext(ctx, os.Args[0])
			service.Env, service.Stdout = append(os.Environ(), doomedVariable+"="+string(settings)), &output
			if _ = service.Run(); service.ProcessState.ExitCode() != doomedExit {
				break
			}
		}
		deaths <- count
	}()
	pipetest.Await(t, "the partition moves on", func() bool { return r.lag() == 0 })
	stop()

	assert.Equal(t, 3, <-deaths, "once in company and twice alone:\n%s", &output)
	letters := r.deadLetters(1)
	assert.Len(t, letters, 1)
	assert.Equal(t, "crashed", letters["poison"].GetFailure().GetCode())
}
