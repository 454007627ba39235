package sizing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docmesh/docmesh/libs/sizing"
)

func TestEachStageIsSizedByItsOwnTime(t *testing.T) {
	plan := sizing.For(sizing.Demand{PerHour: 36_000, Headroom: 1.1, Processors: 4, Burst: 1000}, sizing.Profile{
		OCRJobs: 1.5, Bytes: 1e6,
		Costs: []sizing.Cost{
			{Stage: "fetcher", Time: 4 * time.Second, Workers: 32},
			{Stage: "classifier", Time: 50 * time.Millisecond, Computing: 50 * time.Millisecond, Pages: 10},
			{Stage: sizing.OCR, Time: 5 * time.Second, Computing: 5 * time.Second, Pages: 5},
			{Stage: "unused"},
		},
	})
	assert.Equal(t, []sizing.Stage{
		{Stage: "fetcher", PerDocument: 4, Busy: 40, Workers: 44, Replicas: 2},
		{Stage: "classifier", PerDocument: 0.05, PerPage: 0.005, Busy: 0.5, Workers: 2, Replicas: 1},
		{Stage: "ocr", PerDocument: 5, PerPage: 1, Busy: 50, Workers: 55, Replicas: 14},
		{Stage: "unused"},
	}, plan.Stages)
	assert.Equal(t, 36, plan.Partitions, "twice 14 replicas, in dozens")
	assert.InDelta(t, 10*1.1*3.5e6, plan.StoreBytes, 1)
	assert.InDelta(t, 1000*5.0/56, plan.Burst.Seconds, 1e-6)
	assert.InDelta(t, 1000*5.05/4, plan.Burst.OneMachineSeconds, 1e-6)
}
