package demo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

// fill sends the catalog and the part of the last 60 days that has not been sent before, and waits until
// the ledger has booked it all. It refuses a ledger that holds another shop.
func (d *Demo) fill(ctx context.Context) error {
	zone, err := time.LoadLocation(d.stack.Timezone)
	if err != nil {
		return err
	}
	db, err := postgres.Open(ctx, d.stack.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()

	now := time.Now().In(zone)
	from := time.Date(now.Year(), now.Month(), now.Day()-historyDays, 0, 0, 0, 0, zone)
	filled, err := d.filledUntil(ctx, db)
	if err != nil {
		return err
	}
	if err := d.setRate(ctx, db); err != nil {
		return fmt.Errorf("set the rate of the pound: %w", err)
	}
	if filled.After(from) {
		from = filled.In(zone)
	}
	sent, err := d.send(ctx, append(d.catalog(), d.shop.history(from, now)...))
	if err != nil {
		return err
	}
	if err := awaitBooking(ctx, db, sent); err != nil {
		return fmt.Errorf("wait for the consumer: %w", err)
	}
	return os.WriteFile(d.markPath(), []byte(now.Format(time.RFC3339Nano)), 0o600)
}

// markPath is the file that says that the folder is the demo's, and how far its history reaches.
func (d *Demo) markPath() string { return filepath.Join(d.stack.Dir, "demo") }

// filledUntil returns the time that the history reaches. On first use it marks the folder as the demo's.
func (d *Demo) filledUntil(ctx context.Context, db *pgxpool.Pool) (time.Time, error) {
	mark, err := os.ReadFile(d.markPath())
	if len(mark) > 0 {
		return time.Parse(time.RFC3339Nano, string(mark))
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, err // nil for an empty mark, which an interrupted fill leaves
	}
	var inUse bool
	if err := db.QueryRow(ctx, "select exists (select from products)").Scan(&inUse); err != nil {
		return time.Time{}, fmt.Errorf("look for products: %w", err)
	}
	if inUse {
		return time.Time{}, fmt.Errorf("%s holds a shop's data, which made-up events would spoil: give the demo another --dir", d.stack.Dir)
	}
	return time.Time{}, os.WriteFile(d.markPath(), nil, 0o600)
}

func (d *Demo) buildBoards(ctx context.Context, namespace workflows.Namespace) error {
	temporal, err := connect.Temporal{Address: d.stack.Temporal.Addr}.Client()
	if err != nil {
		return err
	}
	defer temporal.Close()
	if _, err := schedules.RefreshNow(ctx, temporal, namespace, "the demo's history"); err != nil {
		return fmt.Errorf("build boards: %w", err)
	}
	return nil
}

// awaitBooking waits until the ledger's position in each partition has passed the records sent.
func awaitBooking(ctx context.Context, db *pgxpool.Pool, sent kgo.ProduceResults) error {
	type partition struct {
		topic  string
		number int32
	}
	last := map[partition]int64{}
	for _, result := range sent {
		p := partition{result.Record.Topic, result.Record.Partition}
		last[p] = max(last[p], result.Record.Offset)
	}
	ctx, cancel := context.WithTimeout(ctx, bookingTimeout)
	defer cancel()
	ticks := time.Tick(50 * time.Millisecond)
	for p, offset := range last {
		for booked := false; !booked; <-ticks {
			const passed = "select exists (select from positions where stream = $1 and partition = $2 and next_offset > $3)"
			if err := db.QueryRow(ctx, passed, p.topic, p.number, offset).Scan(&booked); err != nil {
				return err
			}
		}
	}
	return nil
}
