// Package broker is docmesh's use of Kafka: the settings, the topics, the headers and the producer.
package broker

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"

	"github.com/docmesh/docmesh/libs/secure"
)

// Config says where Kafka is and what things are called there.
type Config struct {
	Brokers     string `yaml:"brokers"     doc:"Bootstrap servers, with commas between them."`
	Topics      Topics `yaml:"topics"`
	Groups      Groups `yaml:"groups"`
	Start       Start  `yaml:"start"`
	Partitions  int    `yaml:"partitions"  min:"1" doc:"Partitions of each topic that migrate creates: the most replicas that a stage can use."`
	Replication int    `yaml:"replication" min:"0" doc:"Replicas of each topic that migrate creates; 0 means three, or every broker of a smaller cluster."`

	TLS  secure.TLS `yaml:"tls"`
	SASL SASL       `yaml:"sasl"`
}

// Topics names the topics.
type Topics struct {
	Task    string `yaml:"task"     doc:"Tasks from upstream systems and the gateway."`
	Fetched string `yaml:"fetched"  doc:"Verified files, for the classifier."`
	OCR     string `yaml:"ocr"      doc:"OCR jobs."`
	OCRBulk string `yaml:"ocr_bulk" doc:"OCR jobs of long scans and bulk tasks."`
	Parsed  string `yaml:"parsed"   doc:"Parts of results, for the writer."`
	Done    string `yaml:"done"     doc:"Outcomes."`
	Retry   string `yaml:"retry"    doc:"Failed work that will be tried again."`
	DLQ     string `yaml:"dlq"      doc:"Dead letters."`
}

// All lists every topic.
func (t Topics) All() []string {
	return []string{t.Task, t.Fetched, t.OCR, t.OCRBulk, t.Parsed, t.Done, t.Retry, t.DLQ}
}

// Groups names the consumer groups.
type Groups struct {
	Fetcher        string `yaml:"fetcher"         doc:"The fetcher's consumer group."`
	Classifier     string `yaml:"classifier"      doc:"The classifier's consumer group."`
	OCR            string `yaml:"ocr"             doc:"The OCR service's consumer group."`
	Writer         string `yaml:"writer"          doc:"The writer's consumer group."`
	RetryScheduler string `yaml:"retry_scheduler" doc:"The retry scheduler's consumer group."`
	DLQArchiver    string `yaml:"dlq_archiver"    doc:"The archiver's consumer group."`
}

// DefaultConfig has no brokers: docmesh never guesses at a cluster.
func DefaultConfig() Config {
	return Config{
		Topics: Topics{
			Task: "doc-task", Fetched: "doc-fetched", OCR: "doc-ocr", OCRBulk: "doc-ocr-bulk",
			Parsed: "doc-parsed", Done: "doc-done", Retry: "doc-retry", DLQ: "doc-dlq",
		},
		Groups: Groups{
			Fetcher: "docmesh-fetcher", Classifier: "docmesh-classifier", OCR: "docmesh-ocr", Writer: "docmesh-writer",
			RetryScheduler: "docmesh-retry-scheduler", DLQArchiver: "docmesh-dlq-archiver",
		},
		Partitions: 12,
		SASL:       SASL{Mechanism: noSASL},
	}
}

// topicName is what Kafka accepts.
var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// Validate checks what the fields' own bounds cannot.
func (c Config) Validate() error {
	topics, stages := c.Topics.All(), c.Route().InOrder()
	for i, topic := range topics {
		switch {
		case !topicName.MatchString(topic):
			return fmt.Errorf("setting under kafka.topics is %q: want up to 249 letters, digits, dots, dashes and underscores", topic)
		case slices.Contains(topics[:i], topic):
			return fmt.Errorf("two settings under kafka.topics are %q: each topic needs a name of its own", topic)
		}
	}
	for i, stage := range stages {
		if stage.Group == "" || slices.ContainsFunc(stages[:i], func(other Subscription) bool { return other.Group == stage.Group }) {
			return fmt.Errorf("setting under kafka.groups is %q for the %s: each stage needs a group of its own", stage.Group, stage.Stage)
		}
	}
	return c.Start.validate(c.Groups.Fetcher)
}

// Subscription is what one stage consumes.
type Subscription struct {
	Stage  string
	Group  string
	Topics []string
}

// Route is every stage's subscription.
type Route struct {
	Fetcher, Classifier, OCR, Writer, RetryScheduler, DLQArchiver Subscription
}

// Route returns the stages' subscriptions under the configured names.
func (c Config) Route() Route {
	return Route{
		Fetcher:        Subscription{"fetcher", c.Groups.Fetcher, []string{c.Topics.Task}},
		Classifier:     Subscription{"classifier", c.Groups.Classifier, []string{c.Topics.Fetched}},
		OCR:            Subscription{"ocr", c.Groups.OCR, []string{c.Topics.OCR, c.Topics.OCRBulk}},
		Writer:         Subscription{"writer", c.Groups.Writer, []string{c.Topics.Parsed}},
		RetryScheduler: Subscription{"retry-scheduler", c.Groups.RetryScheduler, []string{c.Topics.Retry}},
		DLQArchiver:    Subscription{"dlq-archiver", c.Groups.DLQArchiver, []string{c.Topics.DLQ}},
	}
}

// InOrder lists the subscriptions so that a stage only ever writes to the topics of later ones,
// the retry scheduler's timed sends apart.
func (r Route) InOrder() []Subscription {
	return []Subscription{r.Fetcher, r.Classifier, r.OCR, r.Writer, r.RetryScheduler, r.DLQArchiver}
}

const maxReconnectBackoff = 2 * time.Second

// Client returns the librdkafka properties that every client shares, with the given ones added.
func (c Config) Client(own kafka.ConfigMap) (*kafka.ConfigMap, error) {
	if strings.TrimSpace(c.Brokers) == "" {
		return nil, errors.New("setting kafka.brokers (DOCMESH_KAFKA_BROKERS) is not set")
	}
	own["bootstrap.servers"] = c.Brokers
	own["client.id"] = "docmesh"
	own["enable.metrics.push"] = false
	own["allow.auto.create.topics"] = false
	own["socket.keepalive.enable"] = true
	own["socket.nagle.disable"] = true
	own["reconnect.backoff.max.ms"] = int(maxReconnectBackoff.Milliseconds())
	// librdkafka would write plain text to standard error at every failed connection.
	// Its errors arrive as events too, and the health monitor reports an outage.
	own["log_level"] = 0
	return &own, c.addSecurity(own)
}
