package mirror

import (
	"errors"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAHalfLoadedDumpIsNeitherFollowedNorWritten(t *testing.T) {
	ctx := t.Context()
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool, err := postgres.Open(ctx, testenv.Postgres(t))
	must(nil, err)
	defer pool.Close()
	must(postgres.Migrate(ctx, pool))
	open := func() *ledger.Ledger {
		l, err := ledger.Open(ctx, pool, ledger.Shop{Timezone: "UTC"})
		must(nil, err)
		return l
	}
	first, second := open(), open()
	batch := first.NewBatch(ledger.Kafka)
	batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, ProductID: "shoe", At: time.Now()})
	must(first.Book(ctx, batch))

	// As pg_restore leaves it for a while: the head is there, and the products are not.
	must(pool.Exec(ctx, `alter table products rename to dumped; create table products (like dumped)`))
	m := New(second, Searchable)
	_, syncErr := m.Sync(ctx)
	_, bookErr := second.Book(ctx, batch)
	for what, err := range map[string]error{"Sync": syncErr, "Book": bookErr, "Upkeep": second.Upkeep(ctx)} {
		if !errors.Is(err, ledger.ErrRestoring) {
			t.Errorf("%s: %v, want ErrRestoring", what, err)
		}
	}

	must(pool.Exec(ctx, `drop table products; alter table dumped rename to products`))
	state, err := m.Sync(ctx)
	must(nil, err)
	state.Catalog(func(c *Catalog) {
		if c.Find("shoe") == 0 {
			t.Error("the mirror lacks a product that the restore brought")
		}
	})
}
