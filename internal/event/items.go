package event

import (
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// items checks the lines of an order or a refund and adds up those of one product.
func (c *checker) items(d *Draft, kind Kind) []Item {
	if len(d.Items) == 0 {
		if kind == IsOrder || !d.Values[ProductID].Blank() {
			return []Item{c.item((*DraftItem)(d.Values[:itemFieldCount]), kind)}
		}
		for _, field := range [...]Field{FinalAmount, UnitPrice, Amount, Quantity} {
			if !d.Values[field].Blank() {
				c.fail(field, "is given for a refund with no items: name the products, or leave it out to refund the whole order")
			}
		}
		return nil
	}
	if len(d.Items) > MaxItems {
		c.fault = &Rejection{Field: "items", Reason: fmt.Sprintf("has more than %d lines", MaxItems)}
		return nil
	}

	items := make([]Item, 0, len(d.Items))
	totals := make([]ranking.Int128, 0, len(d.Items))
	places := map[string]int{}
	for i := range d.Items {
		line := c.item(&d.Items[i], kind)
		at, seen := places[line.ProductID]
		if !seen {
			at, places[line.ProductID] = len(items), len(items)
			items, totals = append(items, Item{ProductID: line.ProductID}), append(totals, ranking.Int128{})
		}
		items[at].Quantity += line.Quantity
		items[at].Unpriced += line.Unpriced
		totals[at] = totals[at].Add(line.Amount.Wide())
	}
	for i := range items {
		items[i].Amount = c.total(FinalAmount, totals[i])
		if abs(items[i].Quantity) > MaxQuantity {
			c.fail(Quantity, "of one product adds up to more than the limit of 10^9")
		}
	}
	return items
}

func (c *checker) item(line *DraftItem, kind Kind) Item {
	item := Item{ProductID: c.id(ProductID, line[ProductID], true), Quantity: 1}
	switch {
	case !line[Quantity].Blank():
		item.Quantity = c.quantity(line[Quantity])
	case kind == IsRefund && !line[FinalAmount].Blank():
		item.Quantity = 0
	case kind == IsRefund && !line[Amount].Blank():
		c.fail(Amount, "does not say what a refund takes back: give finalAmount, quantity or both")
	}

	priced := FinalAmount
	switch {
	case !line[FinalAmount].Blank():
		item.Amount = c.amount(FinalAmount, line[FinalAmount])
	case !line[UnitPrice].Blank():
		priced = UnitPrice
		item.Amount = c.total(UnitPrice, c.amount(UnitPrice, line[UnitPrice]).Wide().Mul(abs(item.Quantity)))
	case kind == IsRefund:
		item.Unpriced = item.Quantity
	}

	switch {
	case kind == IsRefund && item.Quantity < 0:
		c.fail(Quantity, "of a refund must not be negative")
	case kind == IsRefund && item.Amount < 0:
		c.fail(priced, "of a refund must not be negative")
	case item.Quantity > 0 && item.Amount < 0:
		c.fail(priced, "is negative on a positive quantity")
	case item.Quantity < 0:
		item.Amount = -abs(item.Amount)
	}
	return item
}

func (c *checker) quantity(v Value) int64 {
	quantity, exact, err := ranking.ParseDecimal(strings.TrimSpace(v.Text))
	if err != nil || !exact || quantity%ranking.One != 0 || abs(quantity/ranking.One) > MaxQuantity {
		c.fail(Quantity, "%.40q is not a whole number of at most 10^9", v.Text)
		return 0
	}
	return int64(quantity / ranking.One)
}

func (c *checker) total(field Field, sum ranking.Int128) ranking.Decimal {
	total, fits := sum.Int64()
	if !fits || total > int64(ranking.MaxDecimal) || total < -int64(ranking.MaxDecimal) {
		c.fail(field, "makes one product's total more than the limit of 10^12")
		return 0
	}
	return ranking.Decimal(total)
}

func abs[N ~int64](n N) N { return max(n, -n) }
