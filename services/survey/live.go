package survey

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/activity"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/sizing"
	"github.com/docmesh/docmesh/libs/telemetry"
	"github.com/docmesh/docmesh/services/settings"
)

// Live profiles the documents that the pipeline has parsed lately. Work that it reused does not count.
func Live(ctx context.Context, config settings.Settings) (sizing.Profile, error) {
	redis, err := cache.Open(config.Redis, zerolog.Nop())
	if err != nil {
		return sizing.Profile{}, err
	}
	defer redis.Close()
	route := config.Kafka.Route()
	efforts := map[string]activity.Efforts{}
	for _, stage := range route.InOrder() {
		summary, err := activity.Read(ctx, redis, stage.Stage, time.Now())
		if err != nil {
			return sizing.Profile{}, err
		}
		efforts[stage.Stage] = summary.Efforts
	}
	fetcher, classifier := efforts[route.Fetcher.Stage], efforts[route.Classifier.Stage]
	ocr, writer := efforts[route.OCR.Stage], efforts[route.Writer.Stage]

	parses, recognitions := classifier[string(telemetry.Parse)], ocr[string(telemetry.OCR)]
	if parses.Count == 0 {
		return sizing.Profile{}, fmt.Errorf("the pipeline has parsed nothing in the last %.0f minutes: submit some documents, or name a folder of samples", activity.Window.Minutes())
	}
	each := func(kind string) float64 { return float64(classifier[kind].Count) / float64(parses.Count) }
	profile := sizing.Profile{Source: "live", Documents: parses.Count, Pages: each(activity.Pages), OCRPages: each(activity.Scans), Bytes: each(activity.Bytes)}

	// OCR may be far behind, so its share comes from what the classifier found, and only its time per page from what it did.
	var recognising time.Duration
	if recognised := float64(ocr[activity.Recognised].Count); recognised > 0 {
		recognising = scaled(recognitions.Time, profile.OCRPages/recognised)
		profile.OCRJobs = profile.OCRPages * float64(recognitions.Count) / recognised
	} else if profile.OCRPages > 0 {
		return profile, errors.New("some pages need OCR, and none has been recognised lately: start the ocr service, or name a folder of samples")
	}
	profile.Costs = []sizing.Cost{
		{Stage: route.Fetcher.Stage, Time: fetcher[activity.Handled].Mean(), Workers: config.Fetcher.Workers},
		computed(route.Classifier.Stage, parses.Mean(), profile.Pages),
		computed(sizing.OCR, recognising, profile.OCRPages),
		{
			Stage: route.Writer.Stage, Time: scaled(writer[activity.Handled].Mean(), 1+profile.OCRJobs),
			Computing: writer[string(telemetry.Fields)].Mean(), Workers: config.Writer.Workers,
		},
	}
	return profile, nil
}

func scaled(duration time.Duration, by float64) time.Duration {
	return time.Duration(float64(duration) * by)
}

// computed is the cost of a stage that needs a processor for all of its time.
func computed(stage string, took time.Duration, pages float64) sizing.Cost {
	return sizing.Cost{Stage: stage, Time: took, Computing: took, Pages: pages}
}
