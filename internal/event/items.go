package event

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ErrMalformedItems is the rejection of an event whose items have another shape.
var ErrMalformedItems error = &Rejection{Field: "items", Reason: "must be an array of objects"}

// TooManyItems returns the rejection of an event that has more items than limit.
func TooManyItems(limit int) error {
	return &Rejection{Field: "items", Reason: fmt.Sprintf("has more than %d lines", limit)}
}

// items checks the lines of an order's event and adds up those of one product.
func (c *checker) items(d *Draft, e *Event) []Item {
	limit := MaxItems
	if e.Kind == IsLineUpdate {
		limit = 1
	}
	if len(d.Items) > limit {
		c.fault = TooManyItems(limit)
		return nil
	}
	if len(d.Items) == 0 {
		return c.flatItem(d, e)
	}

	items := make([]Item, 0, len(d.Items))
	totals := make([]ranking.Int128, 0, len(d.Items))
	places := map[string]int{}
	for i := range d.Items {
		line := c.item(&d.Items[i], e)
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
		item := &items[i]
		if item.Amount = c.total(FinalAmount, totals[i]); e.Kind == IsCancel {
			item.Quantity, item.Unpriced = min(item.Quantity, MaxQuantity), min(item.Unpriced, MaxQuantity)
		} else if abs(item.Quantity) > MaxQuantity {
			c.fail(Quantity, "of one product adds up to more than the limit of 10^9")
		}
	}
	if discount := d.Values[Discount]; !discount.Blank() && !e.Kind.isReversal() {
		c.shareDiscount(items, c.discount(discount))
	}
	return items
}

// flatItem returns the one item whose fields stand among the event's own, if there is one.
func (c *checker) flatItem(d *Draft, e *Event) []Item {
	if e.Kind == IsOrder || e.Kind == IsLineUpdate || !d.Values[ProductID].Blank() {
		return []Item{c.item((*DraftItem)(d.Values[:itemFieldCount]), e)}
	}
	if e.Kind == IsOrderUpdate && d.Items != nil {
		return []Item{} // the order has no lines left
	}
	for _, field := range [...]Field{FinalAmount, UnitPrice, Amount, Quantity} {
		if e.Kind == IsRefund && !d.Values[field].Blank() {
			c.fail(field, "is given for a refund with no items: name the products, or leave it out to refund the whole order")
		}
	}
	return nil
}

// isReversal reports whether events of the kind take back what an order sold.
func (k Kind) isReversal() bool { return k == IsRefund || k == IsCancel }

func (c *checker) item(line *DraftItem, e *Event) Item {
	item, kind := Item{Quantity: 1}, e.Kind
	switch {
	case !line[Quantity].Blank():
		item.Quantity = c.quantity(line[Quantity])
	case kind == IsCancel: // all that the order has of the product
		return Item{ProductID: c.id(ProductID, line[ProductID], true), Quantity: MaxQuantity, Unpriced: MaxQuantity}
	case kind == IsRefund && !line[FinalAmount].Blank():
		item.Quantity = 0
	case kind == IsRefund && !line[Amount].Blank():
		c.fail(Amount, "does not say what a refund takes back: give finalAmount, quantity or both")
	case line[Quantity].Kind == Text && c.inFile:
		if item.Quantity, item.NoQuantity = 0, true; !e.Row || e.OrderID == "" || kind == IsRefund {
			c.fail(Quantity, "is empty")
		}
	}
	// A row that was deleted may be known only by its id.
	item.ProductID = c.id(ProductID, line[ProductID], kind != IsLineUpdate || item.Quantity != 0)

	priced := FinalAmount
	switch {
	case !line[FinalAmount].Blank():
		item.Amount = c.amount(FinalAmount, line[FinalAmount])
	case !line[UnitPrice].Blank():
		priced = UnitPrice
		item.Amount = c.total(UnitPrice, c.amount(UnitPrice, line[UnitPrice]).Wide().Mul(abs(item.Quantity)))
		if !line[Discount].Blank() && item.Quantity != 0 {
			item.Amount = c.discounted(item.Amount, c.discount(line[Discount]))
		}
	case kind.isReversal():
		item.Unpriced = item.Quantity
	}

	switch {
	case kind == IsCancel: // some shops write a cancelled line as its negative
		item.Quantity, item.Unpriced, item.Amount = abs(item.Quantity), abs(item.Unpriced), abs(item.Amount)
	case kind == IsRefund && item.Quantity < 0:
		c.fail(Quantity, "of a refund must not be negative")
	case kind == IsRefund && item.Amount < 0:
		c.fail(priced, "of a refund must not be negative")
	case item.Quantity > 0 && item.Amount < 0:
		c.fail(priced, "is negative on a positive quantity")
	case item.Quantity < 0:
		item.Amount = -abs(item.Amount)
	case item.Quantity == 0 && kind != IsRefund && !item.NoQuantity:
		item.Amount = min(item.Amount, 0)
	}
	return item
}

func (c *checker) discount(v Value) ranking.Decimal {
	discount := c.amount(Discount, v)
	if discount < 0 {
		c.fail(Discount, "must not be negative: it is the amount that comes off")
	}
	return discount
}

// discounted takes a discount off the size of an amount, which is negative in some returns.
func (c *checker) discounted(amount, discount ranking.Decimal) ranking.Decimal {
	if discount > abs(amount) {
		c.fail(Discount, "%s is more than the amount of %s that it comes off", discount, abs(amount))
	}
	if amount < 0 {
		return amount + discount
	}
	return amount - discount
}

// shareDiscount takes an order's discount off its sales by their amounts. The shares add up to it exactly.
func (c *checker) shareDiscount(items []Item, discount ranking.Decimal) {
	var (
		sales []*Item
		sum   ranking.Int128
	)
	for i := range items {
		if items[i].Quantity > 0 && items[i].Amount > 0 {
			sales, sum = append(sales, &items[i]), sum.Add(items[i].Amount.Wide())
		}
	}
	total := c.total(Discount, sum)
	if c.discounted(total, discount); c.fault != nil {
		return
	}
	// Which line takes a rounding must not depend on the order in which they are listed.
	slices.SortFunc(sales, func(a, b *Item) int { return strings.Compare(a.ProductID, b.ProductID) })
	for _, sale := range sales {
		share, _ := sale.Amount.Wide().Mul(int64(discount)).Div(int64(total)).Int64()
		total, discount, sale.Amount = total-sale.Amount, discount-ranking.Decimal(share), sale.Amount-ranking.Decimal(share)
	}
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
