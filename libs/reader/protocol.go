package reader

import (
	"bufio"
	"encoding/gob"
	"io"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
)

// A worker has two pipes of its own, so that native code may print what it likes.
// It reads the Config once, and then answers each request with these replies:
// accepted, one result for the document or for each scan or else one picture, and finished.
const (
	requestsFD = 3
	repliesFD  = 4
)

type operation int

const (
	opParse operation = iota + 1
	opRecognise
	opCheckParsers
	opCheckOCR
	opDraw
	// opServeModels makes the worker run the OCR models for the others, or asks whether it still can.
	opServeModels
)

func (o operation) needsEngine() bool { return o == opRecognise || o == opCheckOCR }

// request is followed by Size bytes of the file, unless it has a Path.
type request struct {
	Operation operation
	Path      string
	Name      string
	Size      int
	Scans     []document.Scan
	// Socket is where the OCR models are served, if they are shared.
	Socket string
	// Skip lists the members that ended earlier workers.
	Skip []skipped
	// Origin and Aspect describe the page to draw.
	Origin document.Origin
	Aspect float32
}

type skipped struct {
	Path  []int
	Cause *fault.Error
}

type replyKind int

const (
	// accepted shows that the worker was well before it touched the file.
	accepted replyKind = iota + 1
	result
	picture
	finished
	// reading names the member that a parse is in, any number of times before its result.
	reading
)

// reply is followed by Size bytes of a marshalled document, or of a picture.
type reply struct {
	Kind     replyKind
	Position int
	Size     int
	Failure  *fault.Error
	// Unavailable describes a fault of the machine.
	Unavailable string
	TextOmitted bool
	Member      []int
}

// channel is one end of the two pipes. Payloads bypass gob, which would copy them twice.
type channel struct {
	in      *bufio.Reader
	out     *bufio.Writer
	decoder *gob.Decoder
	encoder *gob.Encoder
}

func newChannel(in io.Reader, out io.Writer) *channel {
	const pipeBytes = 64 << 10
	c := &channel{in: bufio.NewReaderSize(in, pipeBytes), out: bufio.NewWriterSize(out, pipeBytes)}
	c.decoder, c.encoder = gob.NewDecoder(c.in), gob.NewEncoder(c.out)
	return c
}

// queue writes a message, which leaves with the next send at the latest.
func (c *channel) queue(header any, payload []byte) error {
	if err := c.encoder.Encode(header); err != nil {
		return err
	}
	_, err := c.out.Write(payload)
	return err
}

func (c *channel) send(header any, payload []byte) error {
	if err := c.queue(header, payload); err != nil {
		return err
	}
	return c.out.Flush()
}

func (c *channel) payload(size int) ([]byte, error) {
	payload := make([]byte, size)
	_, err := io.ReadFull(c.in, payload)
	return payload, err
}
