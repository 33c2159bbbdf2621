package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// expectRun runs a command, and looks for each text in what it printed, however that is spaced.
func expectRun(t *testing.T, s *ts.Shop, command string, wantStatus int, texts ...string) {
	t.Helper()
	status, output := s.Run(strings.Fields(command)...)
	words := strings.Join(strings.Fields(output), " ")
	if status != wantStatus || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(words, text) }) {
		t.Errorf("shelfrank %s ended with %d:\n%s\nwant %d and %q", command, status, output, wantStatus, texts)
	}
}

func smallShop(t *testing.T) *ts.Shop {
	s := newShop(t)
	at := s.Noon(monday)
	s.Book(append(ts.Views(9, "hat", at), ts.Order("1", "shoe", 3, "99", at), ts.Update("shoe", at, ts.Fields{"productName": "=Trail\x1b[2Jshoe", "categories": []string{"Shoes"}}))...)
	s.Refresh()
	return s
}

func TestTop(t *testing.T) {
	s := smallShop(t)
	expectRun(t, s, "top --period weekly --date 20260413", 0, "WEEKLY 2026-04-07 to 2026-04-13, by score", "1 - hat - 0.9 9 0 0 0 2 - shoe =Trail [2Jshoe 0.72 0 0 1 3")
	expectRun(t, s, "top --from 2026-04-01 --to 2026-04-30 --by revenue --category Shoes --format csv", 0, "1,shoe,'=Trail", ",99,0,0,1,3,99,0")
	expectRun(t, s, "top --period monthly --weights view=0.01", 0, "shoe 0.72 2 0.72", "hat - 0.09 1 0.9")
	expectRun(t, s, "top", 0, "No product is on this board.")
	for flags, want := range map[string]string{"--size 1": "hat 0.9", "--depth 1": "hat 0.9", "--depth 1 --all": "hat 0.9, shoe 0.72"} {
		_, output := s.Run(strings.Fields("top --period monthly --format json " + flags)...)
		var page boards.Page
		s.Must(json.Unmarshal([]byte(output), &page))
		s.Expect(flags, ts.Spell(page.Content), want)
	}
	for _, flags := range []string{"--period yearly", "--date 2026-13-01", "--by views", "--size 0", "--weights view=x"} {
		expectRun(t, s, "top "+flags, 2, strings.Fields(flags)[0])
	}
}

func TestWeightsSetWaitsForThePublishedBoards(t *testing.T) {
	s := smallShop(t)
	s.StartWorker()
	expectRun(t, s, "weights set view=0.00001", 2, "four decimals")
	expectRun(t, s, "weights set view=0.05 order=1", 0, "view=0.05,like=0.2,order=1,amount=0.01,carryOver=0.1")
	s.Expect("the month", s.Published(ranking.Monthly.Edition(monday)), "shoe 1.02, hat 0.45")
	expectRun(t, s, "weights", 0, "view=0.05", "command line")
}

func TestBlocks(t *testing.T) {
	s := smallShop(t)
	expectRun(t, s, "blocks add hat a,b", 0, "hat is blocked", "a,b is blocked")
	s.Expect("with a block", s.Published(ranking.Monthly.Edition(monday)), "shoe 0.72")
	expectRun(t, s, "blocks", 0, "hat", "a,b", "command line")
	expectRun(t, s, "blocks remove hat", 0, "hat is not blocked")
	expectRun(t, s, "blocks add hat "+strings.Repeat("x", 129), 2, "the limit is 128")
	s.Expect("without it", s.Published(ranking.Monthly.Edition(monday)), "hat 0.9, shoe 0.72")
	expectRun(t, s, "blocks history", 0, "unblock hat", " block hat")
}

// checkOrderIn checks an order in a currency as a consumer does, which makes the first currency the shop's.
func checkOrderIn(t *testing.T, s *ts.Shop, currency string) error {
	order := ts.Order("o", "A", 1, "5", s.Now)
	order.Currency = currency
	var draft event.Draft
	s.Must(draft.ReadJSON(order.JSON()))
	_, err := s.Ledger.Checker().Check(t.Context(), &draft, s.Now)
	return err
}

func TestAnotherTimeZoneOrCurrencyIsRefused(t *testing.T) {
	t.Parallel()
	s := ts.New(t, "Europe/London")
	for _, command := range []string{"top", "worker"} {
		expectRun(t, s, command+" --timezone Europe/Paris", 1, "Europe/London", "Europe/Paris")
	}
	s.Must(checkOrderIn(t, s, "JPY"))
	expectRun(t, s, "top --currency gbp", 0) // the setting replaces what a stray event named
	expectRun(t, s, "top --currency eur", 1, "GBP", "EUR")
	if _, rejected := errors.AsType[*event.Rejection](checkOrderIn(t, s, "EUR")); !rejected {
		t.Error("an event in another currency was not rejected")
	}
}

func TestTheCurrencySettingDoesNotRelabelBookedOrders(t *testing.T) {
	s := newShop(t)
	s.Must(checkOrderIn(t, s, "USD"))
	s.Book(ts.Order("o", "A", 1, "5", s.Now))
	expectRun(t, s, "top --currency eur", 1, "in USD", "set currency = 'EUR'")
	expectRun(t, s, "top --currency usd", 0)
}

func TestReplicasMigrateAndClaimADatabaseAtOnce(t *testing.T) {
	t.Parallel()
	url := testenv.Postgres(t)
	var (
		replicas errgroup.Group
		migrated atomic.Int64
	)
	for range 4 {
		replicas.Go(func() error {
			pool, err := postgres.Open(t.Context(), url)
			if err != nil {
				return err
			}
			defer pool.Close()
			applied, err := postgres.Migrate(t.Context(), pool)
			if err != nil {
				return fmt.Errorf("migrate: %w", err)
			}
			migrated.Add(int64(min(applied, 1)))
			_, err = ledger.Open(t.Context(), pool, ledger.Shop{Timezone: "UTC"})
			return err
		})
	}
	if err := replicas.Wait(); err != nil || migrated.Load() != 1 {
		t.Errorf("%d replicas applied migrations: %v", migrated.Load(), err)
	}
}
