package audit

import (
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// bucketName names a bucket with its signal and its segment.
func (in inspection) bucketName(b ranking.Bucket) string {
	name := b.In(0).String()
	for _, s := range in.state.Signals.NonCore() {
		if s.Number == b.Series.Signal() {
			name += " of " + s.Name
		}
	}
	if b.Series.Signal() == ranking.FamilyCorrection {
		name += " of families"
	}
	if b.Series.Combination() != ranking.WholeShop {
		name += " in " + in.state.Segments.Kept(b.Series.Combination()).String()
	}
	return name
}

// compare reports each product whose counts differ, and returns whether there was one.
func (in inspection) compare(place, subject string, got, want *cells.Tally) (differ bool) {
	for p, c := range got.All() {
		if right := want.Of(p); c != right {
			differ = true
			in.differs(place, subject, p, "%s", describeCounts(c, right))
		}
	}
	for p, right := range want.All() {
		if c := got.Of(p); c == (ranking.Counts{}) {
			differ = true
			in.differs(place, subject, p, "%s", describeCounts(c, right))
		}
	}
	return differ
}

// describeCounts names the counts that differ.
func describeCounts(got, want ranking.Counts) string {
	fields := func(c ranking.Counts) []any {
		return []any{c.Views, c.Likes, c.Orders, c.Logs, c.Units, c.Revenue.Decimal(4)}
	}
	return describeFields([]string{"views", "likes", "orders", "logs", "units", "revenue"}, fields(got), fields(want))
}

func describeFields[T comparable](names []string, got, want []T) string {
	var differences []string
	for i, name := range names {
		if got[i] != want[i] {
			differences = append(differences, fmt.Sprintf("%s %v, should be %v", name, got[i], want[i]))
		}
	}
	return strings.Join(differences, "; ")
}
