package sheet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// jsonLineReader reads JSON Lines. It keeps no more of a line than it takes to see that it is longer than maxBytes.
func jsonLineReader(r io.Reader, maxBytes int) func(*Record) error {
	lines, line := bufio.NewReaderSize(r, 64<<10), 0
	var kept []byte
	return func(record *Record) error {
		for {
			kept = kept[:0]
			err := bufio.ErrBufferFull
			for errors.Is(err, bufio.ErrBufferFull) {
				var part []byte
				if part, err = lines.ReadSlice('\n'); len(kept) <= maxBytes {
					kept = append(kept, part...)
				}
			}
			if err != nil && (!errors.Is(err, io.EOF) || len(kept) == 0) {
				return err
			}
			line++
			*record = Record{Line: line, JSON: string(bytes.TrimSpace(kept))}
			if len(kept) > maxBytes {
				record.Fault = "the line is longer than " + limitOf(maxBytes)
			}
			if record.JSON != "" || record.Fault != "" {
				return nil
			}
		}
	}
}

// jsonDocumentReader reads a small file that is one valid JSON value: an object, or an array of them.
func jsonDocumentReader(text []byte) func(*Record) error {
	values := json.NewDecoder(bytes.NewReader(text))
	if bytes.TrimSpace(text)[0] == '[' {
		_, _ = values.Token()
	}
	line, counted := 1, 0
	return func(record *Record) error {
		if !values.More() {
			return io.EOF
		}
		var value json.RawMessage
		err := values.Decode(&value)
		start := int(values.InputOffset()) - len(value)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		*record = Record{Line: line, JSON: string(value)}
		return err
	}
}
