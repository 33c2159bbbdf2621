package sheet

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// WithSmallLimits returns o with each limit in KiB in place of MiB, so that a small file reaches it.
func (o Options) WithSmallLimits() Options {
	const factor = 1 << 10
	d := defaultLimits
	o.limits = limits{row: d.row / factor, parquetPage: d.parquetPage / factor, workbookPart: d.workbookPart / factor, textsInMemory: d.textsInMemory / factor}
	return o
}

func TestTheDefaultLimitsAreTheDocumentedOnes(t *testing.T) {
	page, err := os.ReadFile("../../docs/files.md")
	if err != nil {
		t.Fatal(err)
	}
	for subject, bytes := range map[string]int{
		"a row of a table": defaultLimits.row, "a Parquet page": defaultLimits.parquetPage, "styles": defaultLimits.workbookPart, "distinct texts": defaultLimits.textsInMemory,
	} {
		if size := strings.TrimPrefix(limitOf(bytes), "the limit of "); !regexp.MustCompile(subject + `.* ` + size).Match(page) {
			t.Errorf("the page does not give %s for %s", size, subject)
		}
	}
}
