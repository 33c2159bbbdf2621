package importer

import (
	"fmt"
	"os"
	"sync/atomic"
)

// spool is the temporary file that holds checked events between reading and booking. Every file must be
// read to its end before anything is booked, and decoding these is far cheaper than parsing them again.
type spool struct {
	file *os.File
	size atomic.Int64
}

// chunk is a run of a file's records in the spool.
type chunk struct {
	offset, size int64
	through      int64 // how many records the file has up to the end of this chunk
}

func (s *spool) write(data []byte, through int64) (chunk, error) {
	size := int64(len(data))
	c := chunk{s.size.Add(size) - size, size, through}
	if _, err := s.file.WriteAt(data, c.offset); err != nil {
		return c, fmt.Errorf("write the temporary file (set TMPDIR): %w", err)
	}
	return c, nil
}

func (s *spool) read(c chunk) ([]byte, error) {
	written := make([]byte, c.size)
	if _, err := s.file.ReadAt(written, c.offset); err != nil {
		return nil, fmt.Errorf("read the temporary file: %w", err)
	}
	return written, nil
}
