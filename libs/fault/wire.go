package fault

import (
	"strings"

	docmeshv1 "github.com/docmesh/docmesh/proto/docmesh/v1"
)

const maxMessageBytes = 2000

// Wire encodes the failure, which may be nil. The message can quote a library or a server,
// so it is cut down to what protobuf and PostgreSQL take.
func (e *Error) Wire() *docmeshv1.Failure {
	if e == nil {
		return nil
	}
	message := e.Message[:min(len(e.Message), maxMessageBytes)]
	message = strings.ReplaceAll(strings.ToValidUTF8(message, "\uFFFD"), "\x00", "\uFFFD")
	return &docmeshv1.Failure{Class: string(e.Class), Code: string(e.Code), Message: message}
}

// FromWire reverses Wire.
func FromWire(failure *docmeshv1.Failure) *Error {
	if failure == nil {
		return nil
	}
	return &Error{Class: Class(failure.GetClass()), Code: Code(failure.GetCode()), Message: failure.GetMessage()}
}
