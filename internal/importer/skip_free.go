package importer

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
)

const skippedFree = "priced 0"

func isFree(item event.Item) bool { return item.Amount == 0 }

// dropFreeLines applies --skip-free to the event of a row, and reports whether anything is left of it.
func (c *checker) dropFreeLines(row entry) bool {
	e := row.event
	if !c.SkipFree || e.Type != event.Ordered {
		return true
	}
	if e.Row && e.Items[0].Quantity != 0 && isFree(e.Items[0]) {
		// Its price may be in another row, whose quantity is empty. The review then brings it back.
		row.free = true
		c.orderLines++
		c.write(row)
	}
	lines := len(e.Items)
	if e.Items = slices.DeleteFunc(e.Items, isFree); len(e.Items) < lines {
		c.Skipped.add(skippedFree, lines-len(e.Items))
	}
	return len(e.Items) > 0
}
