// Package check judges a chaos run. It compares a ledger of what was sent with what PostgreSQL and
// Kafka hold afterwards. It imports nothing of docmesh, and uses another Kafka client.
package check

// Ledger is what was done to the pipeline, and what must come of it.
type Ledger struct {
	// Tasks are those that Kafka acknowledged, in the order sent.
	Tasks   []Task
	Refused []Refused
	Strikes []Strike
	// Scans is how many documents must have gone through OCR.
	Scans int
}

// Task is an accepted task and its right ending.
type Task struct {
	ID, OrderKey string
	Status, Code string
	// Pages is the calm run's text.
	Pages []Page
}

// Page is a row of doc_page.
type Page struct {
	Number       int
	Source, Text string
}

// Position is a record's place in Kafka.
type Position struct {
	Topic     string
	Partition int32
	Offset    int64
}

// Refused is a message that must be archived, and touch no task.
type Refused struct {
	Position
	Key, Value []byte
	Code       string
}

// Strike is a fault that was caused.
type Strike struct {
	Name string
	// InFlight is how many messages the affected replica held at that moment.
	InFlight int
}
