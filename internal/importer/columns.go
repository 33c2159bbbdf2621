package importer

import (
	"errors"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

func (r *reading) scoreHeader(row []string) (int, bool) {
	recognised := r.Mapping.Recognises(row)
	if recognised == 0 {
		return 0, false
	}
	_, err := r.bind(row)
	return recognised, err == nil
}

// bind refuses a table of which every row would be rejected for want of a column.
func (r *reading) bind(header []string) (*mapping.Table, error) {
	columns, err := r.Mapping.Bind(header)
	if err != nil {
		return nil, err
	}
	var missing event.Field
	switch {
	case !columns.Has(event.ProductID) && (r.Kind == Products || !columns.Has(event.OrderID)):
		missing = event.ProductID
	case r.Kind == Events && !columns.Has(event.OccurredAt):
		missing = event.OccurredAt
	case r.Kind == Events && !columns.Has(event.EventType):
		return nil, errors.New("no column gives eventType: type every row with --type, or name the column with --column eventType=HEADER")
	default:
		return columns, nil
	}
	return nil, fmt.Errorf("no column gives %s: name one with --column %[1]s=HEADER, or use --preset or --header; its columns are %.60q",
		missing, header[:min(len(header), 100)])
}
