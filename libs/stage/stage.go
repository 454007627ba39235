// Package stage is the runtime that every consuming service shares. It polls, hands messages to a
// pool of workers, publishes what they return, routes their failures, and commits an offset only
// when that message and all before it are done and their outputs acknowledged.
package stage

import (
	"context"
	"errors"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/store"
)

// Deps is what a stage runs on.
type Deps struct {
	Consumer ConsumerConfig
	Policy   Policy
	Broker   *broker.Client
	Store    *store.Store
	Cache    *cache.Cache
	Health   *health.Monitor
	Log      zerolog.Logger
	// Metrics adds the label that names the stage.
	Metrics prometheus.Registerer
	// Alone is held for reading by ordinary work, and for writing by a suspect.
	// The stages of one process share it, since they die together.
	Alone *sync.RWMutex
	// Ready is called when the stage has subscribed.
	Ready func()
}

// Handler is the part of a stage that is particular to it. A message may be handled more than once,
// and by two replicas at a time.
type Handler[T any] struct {
	// Decode fills in a message's Body, and its TaskID and Run if it has them. An error refuses the message.
	Decode func(*Message[T]) error
	// Admit, if set, sees batches of messages in offset order before any worker does.
	// A message goes on to Handle if its result is zero.
	Admit BatchFunc[T]
	// Handle works on up to Config.Batch messages, and is called from several goroutines.
	Handle BatchFunc[T]
	// Terminal is set by the stages that serve the retry and dead-letter topics, which have
	// nowhere to send a failing message and so keep trying it.
	Terminal bool
}

// BatchFunc returns either a result for each message, or an error. After an error, each message
// is tried again on its own, so that one bad message does not fail its neighbours.
type BatchFunc[T any] func(context.Context, []*Message[T]) ([]Result, error)

// Result is what became of one message.
type Result struct {
	// Outputs are published before the message counts as done.
	Outputs []broker.Record
	// Skipped says why there was nothing to do.
	Skipped string
	// Err is a *fault.Error if its cause has a name. Any other error is transient, or an outage.
	Err error
}

// Stale is the result for a message whose run has ended or been replaced.
func Stale() Result { return Result{Skipped: "stale"} }

// Each adapts a function of one message.
func Each[T any](handle func(context.Context, *Message[T]) Result) BatchFunc[T] {
	return func(ctx context.Context, messages []*Message[T]) ([]Result, error) {
		results := make([]Result, len(messages))
		for i, message := range messages {
			results[i] = handle(trace.ContextWithSpan(ctx, message.span), message)
		}
		return results, nil
	}
}

type stage[T any] struct {
	Deps
	config       Config
	subscription broker.Subscription
	handler      Handler[T]
	metrics      *metrics
	activity     *activity.Recorder

	// arrivals holds messages for Admit, and work for Handle.
	arrivals, work *queue[*Message[T]]
	pace           pacer
	// goroutines counts everything that must end before Run returns.
	goroutines sync.WaitGroup
}

// Run consumes the subscription until ctx ends, and then stops in order: it stops polling, lets
// running work finish, commits, and leaves the group. Work that it interrupts costs no attempt.
func Run[T any](ctx context.Context, deps Deps, subscription broker.Subscription, config Config, handler Handler[T]) error {
	deps.Ready = sync.OnceFunc(deps.Ready)
	s := &stage[T]{
		Deps: deps, config: config, subscription: subscription, handler: handler,
		metrics: newMetrics(deps.Metrics, config.Workers), activity: activity.NewRecorder(deps.Cache, subscription.Stage),
		arrivals: newQueue[*Message[T]](), work: newQueue[*Message[T]](),
	}
	working, stopWork := context.WithCancel(s.observeSteps(context.WithoutCancel(ctx)))
	defer s.goroutines.Wait()
	defer stopWork()

	s.goroutines.Go(func() { s.activity.Run(working) })
	s.report(working)
	if handler.Admit != nil {
		s.goroutines.Go(func() { s.admitLoop(working) })
	}
	for range config.Workers {
		s.goroutines.Go(func() { s.workLoop(working) })
	}
	// The group evens out its members' partitions whatever their topics, so one member for
	// two topics could get all of one and none of the other.
	consumers, ctx := errgroup.WithContext(ctx)
	for _, topic := range subscription.Topics {
		consumers.Go(func() error { return s.consume(ctx, working, topic) })
	}
	return consumers.Wait()
}

// consume reads one topic until ctx ends.
func (s *stage[T]) consume(ctx, working context.Context, topic string) error {
	for s.Health.Wait(ctx) == nil {
		source, err := newConsumer(working, s.Deps, s.subscription.Group, topic, s.config, s.metrics)
		if err != nil {
			return err
		}
		s.Ready()
		switch err := source.run(ctx, s.receive); {
		case errors.Is(err, errSpare):
			s.Log.Info().Str("topic", topic).Msg("this replica has no partition, and joins its group anew")
		case errors.Is(err, errStranded):
			s.metrics.rebalances.WithLabelValues(stranded).Inc()
			s.Log.Warn().Err(err).Msg("starting over with a new consumer")
		default:
			return err
		}
	}
	return nil
}

// receive runs in the poll loop, so it must not wait for anything.
func (s *stage[T]) receive(record broker.Record, ticket *ticket) {
	message := s.open(record, ticket)
	switch err := s.handler.Decode(message); {
	case err != nil:
		message.Run = store.Run{}
		s.settleAside(message, func() { s.deadLetter(message, refusal(err)) })
	case s.handler.Admit != nil:
		s.arrivals.push("", message)
	default:
		s.work.push(record.Topic, message)
	}
}
