package gateway

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"google.golang.org/grpc/codes"
)

// spoolMemory is the size above which a file on its way through goes to disk.
const spoolMemory = 2 << 20

// spool holds a file until its hash has been checked.
type spool struct {
	memory  bytes.Buffer
	file    *os.File
	size    int64
	release func()
}

// newSpool takes one of the places for transfers, which Close gives back.
func (s *server) newSpool() (*spool, error) {
	select {
	case s.transfers <- struct{}{}:
		return &spool{release: func() { <-s.transfers }}, nil
	default:
		return nil, refusal(codes.ResourceExhausted, "rate_limited",
			"%d files are in transfer already: try again, or raise gateway.transfers", cap(s.transfers))
	}
}

func (s *spool) Write(data []byte) (int, error) {
	if s.size += int64(len(data)); s.size <= spoolMemory {
		return s.memory.Write(data)
	}
	if err := s.writeToDisk(data); err != nil {
		return 0, fmt.Errorf("write to the temporary folder: %w", err)
	}
	return len(data), nil
}

func (s *spool) writeToDisk(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "docmesh-transfer-"); err != nil {
			return err
		}
		// Without a name, the file goes with the process however that ends.
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
		if _, err := s.memory.WriteTo(s.file); err != nil {
			return err
		}
	}
	_, err = s.file.Write(data)
	return err
}

func (s *spool) content() *io.SectionReader {
	if s.file != nil {
		return io.NewSectionReader(s.file, 0, s.size)
	}
	return io.NewSectionReader(bytes.NewReader(s.memory.Bytes()), 0, s.size)
}

func (s *spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // Its content is no longer wanted.
	}
	s.release()
}
