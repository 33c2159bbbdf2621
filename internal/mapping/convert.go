package mapping

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/unscaled"
)

var utc, _ = ranking.NewCalendar("UTC") // which needs no zone database

// convert applies the keys of a choice that change its value. table is nil for JSON.
func (c *choice) convert(v event.Value, table *Table) event.Value {
	v = c.convertColumn(v)
	v.Text = strings.TrimPrefix(v.Text, c.Strip)
	if meant, listed := c.Translate[v.Text]; listed {
		v = text(meant)
	}
	if c.Lookup != "" && table != nil {
		if product, found := table.products[reference{c.Lookup, v.Text}]; found {
			v = text(product)
		}
	}
	if c.Divide > 1 {
		v.Text = c.divided(v.Text)
	}
	if c.Digest {
		v = text(digest(v.Text))
	}
	if c.Shorten && len(v.Text) > event.MaxIDBytes {
		end := "~" + digest(v.Text)
		v = text(strings.ToValidUTF8(v.Text[:event.MaxIDBytes-len(end)], "") + end)
	}
	return v
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

// convertColumn applies Base64Scale and ShopTime, which supply the type of a database's column where a change event lacks it.
func (c *choice) convertColumn(v event.Value) event.Value {
	// A positive decimal in base64 starts with a letter, so the connector's other decimal modes pass unchanged.
	if c.Base64Scale != nil && v.Kind == event.Text && !isNumber(v.Text) {
		if number, readable := base64Decimal(v.Text, *c.Base64Scale); readable {
			v = event.Value{Kind: event.Number, Text: number}
		}
	}
	if c.ShopTime {
		if at, readable := event.ParseTime(columnTime(v).Text, utc); readable {
			v = text(at.UTC().Format("2006-01-02T15:04:05.999999999"))
		}
	}
	return v
}

func isNumber(s string) bool {
	_, err := strconv.ParseFloat(s, 64)
	return err == nil
}

func base64Decimal(encoded string, scale int) (number string, readable bool) {
	integer, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", false
	}
	spelled, err := unscaled.Append(nil, integer, scale)
	return string(spelled), err == nil
}

// divideDigits returns how many places dividing moves the decimal mark.
func (c *choice) divideDigits() int { return len(strconv.Itoa(c.Divide)) - 1 }

func (c *choice) check() error {
	if c.Divide != 0 && float64(c.Divide) != math.Pow10(c.divideDigits()) {
		return fmt.Errorf("divide must be a power of ten, such as 100, not %d", c.Divide)
	}
	return nil
}

// divided gives a number an exponent, which is exact and needs no knowledge of its decimal mark.
func (c *choice) divided(number string) string {
	const digits = "0123456789"
	end := strings.LastIndexAny(number, digits) + 1
	if end == 0 {
		return number // the rules say that it is no number
	}
	mantissa, exponent := number[:end], 0
	if at := strings.LastIndexAny(mantissa, "eE"); at > 0 && strings.IndexByte(digits, mantissa[at-1]) >= 0 {
		if parsed, err := strconv.Atoi(mantissa[at+1:]); err == nil {
			mantissa, exponent = mantissa[:at], parsed
		}
	}
	return mantissa + "e" + strconv.Itoa(exponent-c.divideDigits()) + number[end:]
}

// split cuts list at each separator that has no backslash before it.
func split(list, separator string) []string {
	var parts []string
	open := false
	for part := range strings.SplitSeq(list, separator) {
		if open {
			last := &parts[len(parts)-1]
			*last = strings.TrimSuffix(*last, `\`) + separator + part
		} else {
			parts = append(parts, part)
		}
		open = strings.HasSuffix(part, `\`)
		if len(parts) > 4*event.MaxCategories {
			break // far past what any event may have
		}
	}
	return parts
}

// firstPart applies Split for a field that has one value.
func (c *choice) firstPart(v event.Value) event.Value {
	if c.Split == "" || v.Kind != event.Text {
		return v
	}
	return text(strings.TrimSpace(split(v.Text, c.Split)[0]))
}
