package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/broker"
	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const (
	// surveyAge is how long one survey of the pipeline serves, so that any number of watchers cost Kafka as much as one.
	surveyAge = 2 * time.Second
	// surveyTimeout lets the figures that can be had appear while Kafka is down.
	surveyTimeout = 5 * time.Second
)

// lastSurvey is locked while a new one is taken.
type lastSurvey struct {
	sync.Mutex
	report *docmeshv1.GetPipelineResponse
	at     time.Time
}

func (s *server) GetPipeline(ctx context.Context, _ *docmeshv1.GetPipelineRequest) (*docmeshv1.GetPipelineResponse, error) {
	last := &s.lastSurvey
	last.Lock()
	defer last.Unlock()
	if time.Since(last.at) >= surveyAge {
		// One caller's leaving must not spoil the survey that others wait for.
		last.report = s.survey(context.WithoutCancel(ctx))
		last.at = time.Now()
	}
	return last.report, nil
}

func (s *server) survey(ctx context.Context) *docmeshv1.GetPipelineResponse {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	route := s.Broker.Config().Route().InOrder()
	report := &docmeshv1.GetPipelineResponse{Stages: make([]*docmeshv1.StageReport, len(route))}
	kafkaErrs, redisErrs := make([]error, len(route)), make([]error, len(route))
	var asking sync.WaitGroup
	for i, subscription := range route {
		stage := &docmeshv1.StageReport{Stage: subscription.Stage}
		report.Stages[i] = stage
		asking.Go(func() { stage.Lag, kafkaErrs[i] = s.lagOf(ctx, subscription) })
		asking.Go(func() { stage.Activity, redisErrs[i] = s.activityOf(ctx, subscription.Stage) })
	}
	asking.Wait()

	if outage := s.outage(); outage != "" {
		report.Warnings = append(report.Warnings, outage)
	}
	// The causes name hosts, so they go to the log alone.
	warn := func(causes []error, warning string) {
		if cause := errors.Join(causes...); cause != nil {
			zerolog.Ctx(ctx).Debug().Err(cause).Msg(warning)
			report.Warnings = append(report.Warnings, warning)
		}
	}
	warn(kafkaErrs, "lag is missing, since Kafka did not tell how far a stage has come")
	warn(redisErrs, "rates, p95 and failures are missing, since Redis did not answer")
	return report
}

func (s *server) lagOf(ctx context.Context, subscription broker.Subscription) (map[string]int64, error) {
	positions, err := s.Broker.Positions(ctx, subscription)
	lag := map[string]int64{}
	for partition, position := range positions {
		lag[partition.Topic] += position.Lag()
	}
	return lag, err
}

func (s *server) activityOf(ctx context.Context, stage string) (*docmeshv1.StageActivity, error) {
	summary, err := activity.Read(ctx, s.Cache, stage, time.Now())
	if err != nil {
		return nil, err
	}
	wire := &docmeshv1.StageActivity{
		Messages: summary.Messages, Retried: summary.Retried, Failed: summary.Failed, Rate: summary.Rate, History: summary.History,
	}
	if summary.Messages > 0 {
		wire.P95 = durationpb.New(summary.P95)
	}
	return wire, nil
}
