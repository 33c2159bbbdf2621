package sheet

import (
	"errors"
	"fmt"
)

// MaxRowBytes is far above the size of an event. A longer line of JSON is rejected by itself. A longer row of
// a table refuses the file, since its end cannot be told from a quote that is never closed.
const MaxRowBytes = 16 << 20

const (
	headBytes      = 256 << 10 // the start of a file, in which its header must end
	maxTitleLines  = 50        // how far down a header is looked for
	maxSharedTexts = 1 << 25
)

var errRowTooLong = errors.New("row too long")

// limits bound the memory that reading a file takes. They are in bytes, after decompression.
type limits struct {
	row           int
	parquetPage   int // one page of each column that is read is in memory at a time
	workbookPart  int // each part that is read whole: the list of sheets, and the styles
	textsInMemory int // the rest of a workbook's texts wait in a scratch file
}

var defaultLimits = limits{row: MaxRowBytes, parquetPage: 128 << 20, workbookPart: 32 << 20, textsInMemory: 16 << 20}

// limitOf names a limit in a message.
func limitOf(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("the limit of %d KiB", bytes>>10)
	}
	return fmt.Sprintf("the limit of %d MiB", bytes>>20)
}
