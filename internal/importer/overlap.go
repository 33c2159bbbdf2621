package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// refuseOverlap refuses a file whose views, further signals or id-less orders may have been counted already. An earlier file
// covers all from its first to its last such event. Kafka is taken day by day, since one late event
// would otherwise cover a year.
func refuseOverlap(f *file, earlier []registered, coverage []ledger.Covered, zone *time.Location) error {
	for _, kind := range [...]ledger.Covers{ledger.CoversViews, ledger.CoversOrders} {
		own, what := f.views, "views"
		if kind == ledger.CoversOrders {
			own, what = f.ordersWithoutID, "orders without an id"
		}
		own.First = own.First.Truncate(time.Microsecond) // as PostgreSQL keeps the others
		var (
			covered Span
			whose   []string
		)
		consider := func(other Span, name string) {
			if own.overlaps(other) {
				if covered.add(other); !slices.Contains(whose, name) {
					whose = append(whose, name)
				}
			}
		}
		for _, e := range earlier {
			span := e.Views
			if kind == ledger.CoversOrders {
				span = e.OrdersWithoutID
			}
			consider(Span{span.Lower, span.Upper}, fmt.Sprintf("import %d", e.Import))
		}
		for _, c := range coverage {
			if c.Source == ledger.Kafka && c.Kind == kind {
				consider(Span{c.First, c.Last}, "Kafka")
			}
		}
		if whose != nil {
			spell := func(t time.Time) string { return t.In(zone).Format(time.RFC3339Nano) }
			return fmt.Errorf("%s: its %s (%s to %s) overlap in time with those of %s (%s to %[7]s), and could count twice; nothing was booked. "+
				"Cut the file with --until %[6]s or --from %[8]s, or pass --allow-overlap if these are other events",
				f.name, what, spell(own.First), spell(own.Last), strings.Join(whose, " and "), spell(covered.First), spell(covered.Last), spell(covered.Last.Add(time.Microsecond)))
		}
	}
	return nil
}
