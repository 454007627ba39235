package main

import (
	"fmt"
	"time"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/chaos/workload"
)

// The stages.
const (
	fetcher    localstack.Name = "fetcher"
	classifier localstack.Name = "classifier"
	ocr        localstack.Name = "ocr"
	writer     localstack.Name = "writer"
	scheduler  localstack.Name = "retry-scheduler"
	archiver   localstack.Name = "dlq-archiver"
)

var stages = []localstack.Name{fetcher, classifier, ocr, writer, scheduler, archiver}

// scenario is the size of a run and what goes wrong in it. The seed decides the order.
type scenario struct {
	tasks int
	// scans is how many documents must go through OCR.
	scans  int
	faults []fault
	// commitEarly builds docmesh with a stage runtime that commits what it has only polled.
	commitEarly bool
}

var (
	full = scenario{tasks: 10_000, scans: 200, faults: everyFault()}
	// short has each sort of fault.
	short = scenario{tasks: 1600, scans: 30, faults: []fault{
		kill(fetcher), kill(classifier), freeze(writer), roll(ocr),
		restart(localstack.Kafka), restart(localstack.Postgres), restart(localstack.S3), flushRedis(),
		cut(localstack.Postgres), slow(localstack.Kafka),
	}}
	sabotaged = scenario{tasks: 1000, commitEarly: true, faults: []fault{killStalled()}}
)

func everyFault() []fault {
	faults := []fault{restart(localstack.Kafka), restart(localstack.Postgres), restart(localstack.S3), flushRedis(), killStalled()}
	for _, stage := range stages {
		faults = append(faults, kill(stage), freeze(stage), roll(stage))
	}
	for _, server := range localstack.Servers {
		faults = append(faults, cut(server), slow(server))
	}
	return faults
}

const (
	// sessionTimeout is how long Kafka, and PostgreSQL too, wait for a silent replica.
	sessionTimeout = 3 * time.Second
	probeTimeout   = 2 * time.Second
	commitInterval = 250 * time.Millisecond
	// partitionsSetting still gives each replica several partitions of each topic.
	partitionsSetting = "DOCMESH_KAFKA_PARTITIONS=6"
)

// settings shorten every wait, and leave the counts of attempts as they are.
func (s scenario) settings() []string {
	// Recovery sweeps all the time, so that it has every chance to take a waiting task for a lost one.
	recoverAfter := time.Second
	if s.commitEarly {
		recoverAfter = 24 * time.Hour // It would heal the losses.
	}
	return []string{
		"DOCMESH_RETRY_DELAYS=50ms,100ms,200ms", "DOCMESH_RETRY_ROUND_DELAY=100ms", "DOCMESH_RETRY_MAX_DELAY=400ms",
		"DOCMESH_RETRY_SCHEDULER_SEND_INTERVAL=200ms", "DOCMESH_RETRY_SCHEDULER_RECOVER_INTERVAL=1s",
		fmt.Sprint("DOCMESH_RETRY_SCHEDULER_RECOVER_AFTER=", recoverAfter),
		fmt.Sprint("DOCMESH_CONSUMER_SESSION_TIMEOUT=", sessionTimeout), fmt.Sprint("DOCMESH_POSTGRES_IDLE_TIMEOUT=", sessionTimeout),
		fmt.Sprint("DOCMESH_CONSUMER_COMMIT_INTERVAL=", commitInterval), "DOCMESH_CONSUMER_REVOKE_GRACE=1s",
		fmt.Sprint("DOCMESH_PROBE_TIMEOUT=", probeTimeout), "DOCMESH_PROBE_INTERVAL=3s", "DOCMESH_PROBE_OUTAGE_INTERVAL=300ms",
		// Twelve processes share the machine, and a scan of three pages still makes two jobs.
		"DOCMESH_READER_WORKERS=1", "DOCMESH_CLASSIFIER_JOB_PAGES=2",
		fmt.Sprint("DOCMESH_READER_LIMITS_BYTES=", workload.MaxFileBytes),
	}
}
