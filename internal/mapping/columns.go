package mapping

import (
	"encoding/base64"
	"strconv"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/unscaled"
)

var utc, _ = ranking.NewCalendar("UTC") // which needs no zone database

// convertColumn applies Base64Scale and ShopTime, which say what a change event cannot say of a database's column.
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
