package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SetList changes a list, or makes one, and returns it.
func (l *Ledger) SetList(ctx context.Context, name string, edit ranking.ListChange, actor string) (list ranking.List, err error) {
	_, err = l.change(ctx, func(c *change) error {
		before, exists := c.Lists.Named(name)
		if list, err = before.Changed(edit, c.Weights); err != nil {
			return Invalid{err}
		}
		if !exists && len(c.Lists) >= ranking.MaxLists {
			return Invalid{fmt.Errorf("a shop can have %d lists; delete one first", ranking.MaxLists)}
		}
		if exists && reflect.DeepEqual(list, before) {
			return nil
		}
		recipe, err := json.Marshal(list)
		c.writes.Queue(`insert into lists values ($1, $2) on conflict (name) do update set recipe = $2`, name, string(recipe))
		c.record(actor, "list", "set "+string(recipe))
		c.stampDefinitions()
		return err
	})
	return list, err
}

// NoSuchList is the error for a name that no list has.
type NoSuchList struct{ Name string }

func (e NoSuchList) Error() string { return fmt.Sprintf("no list is called %.80q", e.Name) }

// DeleteList deletes one of the shop's own lists, or puts a built-in one back as it was.
func (l *Ledger) DeleteList(ctx context.Context, name, actor string) error {
	_, err := l.change(ctx, func(c *change) error {
		if _, exists := c.Lists.Named(name); !exists {
			return NoSuchList{name}
		}
		c.writes.Queue(`delete from lists where name = $1`, name)
		c.record(actor, "list", "delete "+name)
		c.stampDefinitions()
		return nil
	})
	return err
}

// ListFormula returns what the counts of some days are worth to a list, before they decay.
func (d *Definitions) ListFormula(list ranking.List, days ranking.Span, segment ranking.Filter) ranking.Formula {
	return ranking.NewFormula(ranking.Timeframe{Period: ranking.Custom, Span: days}, ranking.ByScore, segment, d.Signals, list.WeightsIn(d.Weights))
}
