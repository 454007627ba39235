// Package sizing turns a peak rate and measured times into workers, replicas, partitions and bandwidth.
package sizing

import (
	"math"
	"time"
)

// Profile is the average document, and what it costs.
type Profile struct {
	Source string `json:"source"`
	// Documents is how many were measured.
	Documents int64   `json:"documents"`
	Pages     float64 `json:"pagesPerDocument"`
	OCRPages  float64 `json:"ocrPagesPerDocument"`
	OCRJobs   float64 `json:"ocrJobsPerDocument"`
	Bytes     float64 `json:"bytesPerDocument"`
	Costs     []Cost  `json:"-"`
}

// Cost is the time for which a document keeps one of a stage's workers busy.
type Cost struct {
	Stage string
	Time  time.Duration
	// Computing is the part of that which needs a processor, and Pages those of the document that it is spent on.
	Computing time.Duration
	Pages     float64
	// Workers, if not 0, is how many a replica has. Otherwise it has one for each processor.
	Workers int
}

// OCR is the stage whose replicas each download a scanned file.
const OCR = "ocr"

// Demand is what to plan for.
type Demand struct {
	PerHour float64 `json:"documentsPerHour"`
	// Headroom multiplies the workers that the rate keeps busy.
	Headroom float64 `json:"headroom"`
	// Processors are those of one replica.
	Processors int `json:"processors"`
	// Burst, if not 0, is a number of documents that arrive at once.
	Burst int `json:"-"`
}

// Plan is what meets a demand.
type Plan struct {
	Profile
	Demand
	Stages     []Stage `json:"stages"`
	Workers    int     `json:"workers"`
	Partitions int     `json:"partitions"`
	// StoreBytes is read from the object store in a second, headroom included.
	StoreBytes float64     `json:"storeBytesPerSecond"`
	Burst      *BurstTimes `json:"burst,omitempty"`
}

// Stage is the plan for one stage.
type Stage struct {
	Stage       string  `json:"stage"`
	PerDocument float64 `json:"secondsPerDocument"`
	PerPage     float64 `json:"secondsPerPage,omitempty"`
	// Busy is how many workers the peak rate keeps busy.
	Busy     float64 `json:"busy"`
	Workers  int     `json:"workers"`
	Replicas int     `json:"replicas"`
}

// BurstTimes is how long a burst takes to clear.
type BurstTimes struct {
	Documents int `json:"documents"`
	// Seconds is on the planned replicas, where the slowest stage sets the pace.
	Seconds float64 `json:"seconds"`
	// OneMachineSeconds is with all stages on the processors of one replica.
	OneMachineSeconds float64 `json:"oneMachineSeconds"`
}

// Partitions cannot be added later, so there are enough for twice the replicas, in dozens, which most counts divide evenly.
const (
	growth = 2
	dozen  = 12
)

// For plans by Little's law: the workers at work are the rate times the time that each document takes.
func For(demand Demand, profile Profile) Plan {
	plan, rate := Plan{Profile: profile, Demand: demand}, demand.PerHour/time.Hour.Seconds()
	// The fetcher and the classifier each read a file. In a burst, Redis has seldom kept it for the second.
	reads, mostReplicas := 2.0, 1
	var slowest, computing float64
	for _, cost := range profile.Costs {
		stage := Stage{Stage: cost.Stage, PerDocument: cost.Time.Seconds(), Busy: rate * cost.Time.Seconds()}
		if cost.Pages > 0 {
			stage.PerPage = stage.PerDocument / cost.Pages
		}
		perReplica := cost.Workers
		if perReplica == 0 {
			perReplica = demand.Processors
		}
		stage.Workers = atLeast(float64(atLeast(stage.Busy)) * demand.Headroom)
		stage.Replicas = atLeast(float64(stage.Workers) / float64(perReplica))
		if cost.Stage == OCR {
			reads += min(profile.OCRJobs, float64(stage.Replicas))
		}
		if stage.Replicas > 0 {
			slowest = max(slowest, stage.PerDocument/float64(stage.Replicas*perReplica))
		}
		computing += cost.Computing.Seconds()
		plan.Stages, plan.Workers, mostReplicas = append(plan.Stages, stage), plan.Workers+stage.Workers, max(mostReplicas, stage.Replicas)
	}
	plan.Partitions = dozen * atLeast(float64(growth*mostReplicas)/dozen)
	plan.StoreBytes = rate * demand.Headroom * reads * profile.Bytes
	if burst := float64(demand.Burst); burst > 0 {
		plan.Burst = &BurstTimes{demand.Burst, burst * slowest, burst * computing / float64(demand.Processors)}
	}
	return plan
}

// atLeast rounds up, but not for the last digit of a product such as 50 × 1.1.
func atLeast(amount float64) int { return int(math.Ceil(amount * (1 - 1e-12))) }
