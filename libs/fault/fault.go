// Package fault names the ways in which a document can fail.
package fault

import (
	"errors"
	"fmt"
)

// Class decides what the pipeline does about a failure.
type Class string

// The four classes of failure.
const (
	// Transient failures are tried again.
	Transient Class = "transient"
	// Outage failures pause the stage and spend no attempt.
	Outage Class = "outage"
	// Data failures lie in the file or the message, so trying again cannot help.
	Data Class = "data"
	// Business failures break a rule; the text and the fields are kept.
	Business Class = "business"
)

// Code is the public name of a cause.
type Code string

// The causes that users' programs can rely on.
const (
	Empty            Code = "empty"
	Unsupported      Code = "unsupported"
	Encrypted        Code = "encrypted"
	Corrupt          Code = "corrupt"
	TooLarge         Code = "too_large"
	NotFound         Code = "not_found"
	ChecksumMismatch Code = "checksum_mismatch"
	InvalidTask      Code = "invalid_task"
	Conflict         Code = "conflict"
	Timeout          Code = "timeout"
	Crashed          Code = "crashed"
	RetriesExhausted Code = "retries_exhausted"
	RuleFailed       Code = "rule_failed"
)

// TaskCodes lists the causes that a task can end with. The others refuse a message, and touch no task.
var TaskCodes = []Code{Empty, Unsupported, Encrypted, Corrupt, TooLarge, NotFound, ChecksumMismatch, Timeout, Crashed, RetriesExhausted, RuleFailed}

// Error is a failure with a named cause. Message is shown to users and logged:
// it says what to do, and never quotes the document.
type Error struct {
	Class   Class  `json:"class"`
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// New returns a failure of the class that code belongs to.
func New(code Code, format string, args ...any) *Error {
	class := Data
	switch code {
	case RuleFailed:
		class = Business
	case RetriesExhausted:
		class = Transient
	default:
	}
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// From returns the named failure inside err, or nil if its cause has no name.
func From(err error) *Error {
	named, _ := errors.AsType[*Error](err)
	return named
}

// Is reports whether err has the named cause.
func Is(err error, code Code) bool {
	named := From(err)
	return named != nil && named.Code == code
}
