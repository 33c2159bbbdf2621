package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

// sharedTexts are the texts of a workbook, which cells name by number. The first are
// kept in memory, since the frequent ones come early, and the rest in a scratch file.
type sharedTexts struct {
	ends   []uint32 // of each text, counted through memory and then the file
	memory strings.Builder
	file   *os.File
}

func (t *sharedTexts) load(content io.Reader, within limits) (err error) {
	if t.file, err = ScratchFile(); err != nil {
		return err
	}
	scanner, rest := newXMLScanner(content, within.row), bufio.NewWriter(t.file)
	for size := 0; ; scanner.resetLimit() {
		var text string
		tag, err := scanner.next()
		switch {
		case tag.opens("si"):
			text, err = scanner.richText("si")
		case errors.Is(err, errXMLEnded):
			return rest.Flush()
		case err == nil:
			continue
		}
		switch size += len(text); {
		case errors.Is(err, errRowTooLong) || len(text) > within.row:
			return fmt.Errorf("a text is longer than %s", limitOf(within.row))
		case err != nil:
			return err
		case size > math.MaxInt32 || len(t.ends) == maxSharedTexts:
			return fmt.Errorf("it has more than the limit of 2 GiB of text, or of %d different texts", maxSharedTexts)
		case size <= within.textsInMemory:
			t.memory.WriteString(text)
		default:
			_, _ = rest.WriteString(text) // Flush reports it
		}
		t.ends = append(t.ends, uint32(size))
	}
}

func (t *sharedTexts) get(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= len(t.ends) {
		return "", fmt.Errorf("a cell names the text %.20q, which the workbook does not have", number)
	}
	start, end := 0, int(t.ends[i])
	if i > 0 {
		start = int(t.ends[i-1])
	}
	if end <= t.memory.Len() {
		return t.memory.String()[start:end], nil
	}
	text := make([]byte, end-start)
	_, err = t.file.ReadAt(text, int64(start-t.memory.Len()))
	return string(text), err
}

// Close removes the scratch file.
func (t *sharedTexts) Close() error {
	if t.file == nil {
		return nil
	}
	return t.file.Close()
}
