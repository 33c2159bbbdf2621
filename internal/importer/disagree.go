package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

const (
	// sameSaleWithin allows for exports in other zones, and for dates without a time.
	sameSaleWithin     = 24 * time.Hour
	disagreementsShown = 5
	ordersPerQuery     = 5000
)

// disagreement is an order on which a file differs from an earlier one.
type disagreement struct {
	line int64
	text string
}

// comparison compares the files of an import with each other, and with those of earlier imports.
type comparison struct {
	ledger   *ledger.Ledger
	files    []*file
	earlier  []registered // a sale of earlier[i] has ^i as its file
	currency string       // the shop's
}

// chooseFiles marks the files that must be compared, and reports whether there are any. Without a ledger there are none.
func (c comparison) chooseFiles() (anyChosen bool) {
	if c.ledger == nil {
		return false
	}
	var all idSet
	for _, f := range c.files {
		f.orderIDs.seal()
		all = append(all, f.orderIDs...)
	}
	inSeveralFiles := all.seal()
	for _, f := range c.files {
		f.compared = f.orderLines > 0 && (len(c.earlier) > 0 || f.orderIDs.overlaps(inSeveralFiles))
		f.orderIDs, anyChosen = nil, anyChosen || f.compared
	}
	return anyChosen
}

// groupBy cuts sorted sales into groups that have one key.
func groupBy[K comparable](sales []sale, key func(*sale) K) (all [][]sale) {
	start := 0
	for i := range sales {
		if i+1 == len(sales) || key(&sales[i+1]) != key(&sales[i]) {
			all, start = append(all, sales[start:i+1]), i+1
		}
	}
	return all
}

func (c comparison) compare(ctx context.Context, sales []sale) (err error) {
	for orders := range slices.Chunk(groupBy(sales, func(s *sale) string { return s.order }), ordersPerQuery) {
		var stored map[string][]ledger.SaleInFile
		if len(c.earlier) > 0 {
			ids := make([]string, len(orders))
			for i, order := range orders {
				ids[i] = order[0].order
			}
			if stored, err = c.ledger.SalesInFiles(ctx, ids); err != nil {
				return err
			}
		}
		for _, order := range orders {
			if before := stored[order[0].order]; before != nil || order[0].file != order[len(order)-1].file {
				c.compareOrder(order, before)
			}
		}
	}
	return nil
}

// fileOf returns saleKey.file for a source of an earlier import.
func (c comparison) fileOf(source ledger.Source) int {
	at, found := slices.BinarySearchFunc(c.earlier, source, func(e registered, source ledger.Source) int { return cmp.Compare(e.Source, source) })
	if !found {
		at = len(c.earlier)
	}
	return ^at
}

func (c comparison) compareOrder(order []sale, stored []ledger.SaleInFile) {
	var known []sale
	for _, s := range stored {
		known = append(known, sale{saleKey: saleKey{file: c.fileOf(s.Source), product: s.ProductID}, at: s.At, quantity: s.Quantity, amount: s.Amount, currency: s.Currency})
	}
	for _, inFile := range groupBy(order, func(s *sale) int { return s.file }) {
		slices.SortStableFunc(known, func(a, b sale) int { return strings.Compare(a.product, b.product) })
		if own, other, found := firstDisagreement(inFile, known); found && own.file >= 0 {
			c.note(own, other)
		}
		for _, s := range inFile {
			if s.quantity > 0 {
				known = append(known, s)
			}
		}
	}
}

// firstDisagreement takes the known sales sorted by product. A further product is no disagreement
// if it was sold at the order's time and in its currency: an export may be cut into files in the middle of an order.
func firstDisagreement(inFile, known []sale) (own, other sale, found bool) {
	if len(known) == 0 {
		return own, other, false
	}
	byTime := func(a, b sale) int { return cmp.Compare(a.at, b.at) }
	first, last, within := slices.MinFunc(known, byTime), slices.MaxFunc(known, byTime), int64(sameSaleWithin)
	for _, s := range inFile {
		switch at, same := slices.BinarySearchFunc(known, s.product, func(k sale, product string) int { return strings.Compare(k.product, product) }); {
		case same:
			if k := known[at]; k.quantity != s.quantity || k.amount != s.amount || k.currency != s.currency || max(k.at-s.at, s.at-k.at) > within {
				return s, k, true
			}
		case s.at < first.at-within:
			return s, first, true
		case s.at > last.at+within:
			return s, last, true
		case !slices.ContainsFunc(known, func(k sale) bool { return k.currency == s.currency }):
			return s, first, true
		}
	}
	return own, other, false
}

// note counts an order, and keeps the first few of each file as examples.
func (c comparison) note(own, other sale) {
	f := c.files[own.file]
	f.disagreeing++
	at, _ := slices.BinarySearchFunc(f.disagreements, own.line, func(d disagreement, line int64) int { return cmp.Compare(d.line, line) })
	if at < disagreementsShown {
		text := fmt.Sprintf("order %q: %s, but %s", own.order, c.describe(own, other), c.describe(other, own))
		f.disagreements = slices.Insert(f.disagreements[:min(len(f.disagreements), disagreementsShown-1)], at, disagreement{own.line, text})
	}
}

// describe names the currency of s only if the other sale has another.
func (c comparison) describe(s, other sale) string {
	amount := s.amount.Decimal(4)
	if s.currency != other.currency {
		amount += " " + cmp.Or(s.currency, c.currency)
	}
	where := "an import that has just begun"
	if s.file >= 0 {
		where = fmt.Sprintf("%s:%d", c.files[s.file].name, s.line)
	} else if ^s.file < len(c.earlier) {
		where = fmt.Sprintf("%s of import %d", c.earlier[^s.file].Name, c.earlier[^s.file].Import)
	}
	return fmt.Sprintf("%s has %d x %q for %s on %s", where, s.quantity, s.product, amount, c.ledger.Calendar.Day(time.Unix(0, s.at)))
}

// refuseDisagreements leaves out the files of an import that is under way, for which the user has chosen.
func refuseDisagreements(jobs []*job) error {
	var (
		orders   int
		examples []string
	)
	for _, j := range jobs {
		if j.importID != 0 {
			continue
		}
		orders += j.disagreeing
		for _, d := range j.disagreements {
			examples = append(examples, d.text)
		}
	}
	if orders == 0 {
		return nil
	}
	return fmt.Errorf(`files disagree on orders, %d in all, so nothing was booked:
  %s
Say what the later file is:
  --replace                    a newer export: its orders take the place of the earlier ones
  --keep                       a repeat: of each product the earlier sale stands, then the larger
  --order-prefix FILE=PREFIX   another store, whose order ids need a prefix of their own`,
		orders, strings.Join(examples[:min(len(examples), disagreementsShown)], "\n  "))
}
