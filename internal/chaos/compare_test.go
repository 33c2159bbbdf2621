//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/workflows"
)

const (
	doubled = "doubled"
	lost    = "lost"
)

// comparison holds the shop against the oracle of what Kafka has. Traffic must have ended.
type comparison struct {
	*shop
	oracle   *oracle.Shop
	events   int
	rejected []string
	expected map[oracle.Query][]oracle.Entry

	counts, boards int // how many were compared
}

func (s *shop) newComparison() *comparison {
	events, rejected := s.traffic.delivered()
	return &comparison{shop: s, oracle: s.markets.Oracle(events), events: len(events), rejected: rejected, expected: map[oracle.Query][]oracle.Entry{}}
}

// wantExact fails the test unless every count and every board is the oracle's.
func (s *shop) wantExact() *comparison {
	s.t.Helper()
	c := s.newComparison()
	c.compareCounts()
	s.wantNoFindings()
	s.runWorkflow(workflows.WeeklyRankingType, 0)
	s.runWorkflow(workflows.RefreshRankingsType, 0)
	compared, err := s.markets.CompareFamilyViews(s.t.Context(), c.oracle)
	if c.counts += compared; err != nil {
		s.find("%v", err)
	}
	c.compareLive()
	c.comparePublished()
	c.compareComputed()
	c.compareLists()
	if output, err := s.Command("verify").CombinedOutput(); err != nil {
		s.find("verify: %v\n%s", err, output)
	}
	s.wantNoFindings()
	return c
}

// compareCounts gives no second chance: once the positions are at the end, the counts are final.
func (c *comparison) compareCounts() {
	c.traffic.awaitBooked()
	want := map[string]oracle.Counts{}
	for date, counts := range c.oracle.Metrics().Daily() {
		for product, count := range counts {
			want[date+" "+product] = count
		}
	}
	c.compareView(`metric_date || ' ' || product_id`, "product_metrics_daily", want)
	c.compareView(`product_id`, "product_metrics", c.oracle.Metrics().Counts(oracle.Window{Until: time.Now().Add(time.Hour)}))

	compared, err := c.markets.CompareViews(c.t.Context(), c.oracle)
	if c.counts += compared; err != nil {
		c.find("%v", err)
	}

	rows, _ := c.pool.Query(c.t.Context(), `select origin || case when gap then ' ' || reason else '' end from dead_letters`)
	letters, err := pgx.CollectRows(rows, pgx.RowTo[string])
	c.must(err)
	if diff := cmp.Diff(c.rejected, letters, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		c.find("dead letters (-want +got):\n%s", diff)
	}
}

func (c *comparison) compareView(name, view string, want map[string]oracle.Counts) {
	var (
		key, revenue string
		got          oracle.Counts
	)
	rows, _ := c.pool.Query(c.t.Context(), `select `+name+`, view_count, like_count, order_count, units, order_amount::text from `+view)
	_, err := pgx.ForEachRow(rows, []any{&key, &got.Views, &got.Likes, &got.Orders, &got.Units, &revenue}, func() error {
		got.Revenue, _ = new(big.Rat).SetString(revenue)
		if c.counts++; got.String() != want[key].String() {
			verdict := map[bool]string{true: doubled, false: lost}[got.Views > want[key].Views]
			if got.Views == want[key].Views {
				verdict = "wrong"
			}
			c.find("%s in %s, %s: %v, want %v", verdict, view, key, got, want[key])
		}
		delete(want, key)
		return nil
	})
	c.must(err)
	for key, counts := range want {
		c.find("%s in %s, %s: no row, want %v", lost, view, key, counts)
	}
}

// compareBoard waits until a source has caught up with the oracle. After one that never does, it waits for no other.
func (c *comparison) compareBoard(source string, q oracle.Query, read func(context.Context) ([]row, error)) {
	if len(c.found("board")) > 0 {
		return
	}
	limit := q.Depth
	if q.Depth = 0; c.expected[q] == nil {
		c.expected[q] = c.oracle.Board(q)
	}
	var want []string
	for i, e := range c.expected[q] {
		if limit == 0 || i < limit {
			want = append(want, fmt.Sprint(i+1, " ", e))
		}
	}
	c.boards++
	if err := await(c.t.Context(), "it equals the oracle", func(ctx context.Context) error {
		rows, err := read(ctx)
		var got []string
		for _, r := range rows {
			got = append(got, fmt.Sprint(r.Rank, " ", r.ProductID, " ", oracle.Text(r.score())))
		}
		if err == nil && !slices.Equal(want, got) {
			err = fmt.Errorf("(-want +got)\n%.2000s", cmp.Diff(want, got))
		}
		return err
	}); err != nil {
		c.find("board %+v from %s: %v", q, source, err)
	}
}

// scopeOf returns the parameters of q's whole page, but for its time.
func scopeOf(q oracle.Query) url.Values {
	parameters := url.Values{"size": {"100"}, "segment": q.Segment.Labels()}
	for name, value := range map[string]string{"by": q.By, "category": q.Category, "brand": q.Brand} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	if q.Apart {
		parameters.Set("variants", "apart")
	}
	return parameters
}

// compareHTTP asks every API, with a key and, where that is allowed, without.
func (c *comparison) compareHTTP(q oracle.Query) {
	path, parameters := "", scopeOf(q)
	if q.Date == "" {
		path = "/" + strings.ToLower(q.Period)
		parameters.Set("hour", q.At.Format(time.RFC3339))
	} else {
		parameters.Set("period", q.Period)
		parameters.Set("date", q.Date)
	}
	path, q.Depth = path+"?"+parameters.Encode(), depth
	for _, api := range c.apiURLs {
		for _, key := range []string{c.AdminKey, ""} {
			if key != "" || q.By == "" {
				c.compareBoard(api+path, q, func(ctx context.Context) ([]row, error) {
					got, err := readPage(ctx, api, path, key)
					return got.Content, err
				})
			}
		}
	}
}

// compareLive reads Redis to its full depth, and then the same boards over HTTP.
func (c *comparison) compareLive() {
	c.runWorkflow(workflows.CarryOverType, 0)
	now := time.Now()
	for _, board := range append(live.Recent(c.calendar, now), ranking.Daily.On(c.calendar.Day(now)+1)) {
		c.compareBoard("Redis", testshop.LiveQuery(board), func(ctx context.Context) ([]row, error) { return c.readLive(ctx, board, 0) })
	}
	c.compareRecent()
}

func (c *comparison) compareRecent() {
	for _, board := range live.Recent(c.calendar, time.Now()) {
		c.compareHTTP(testshop.LiveQuery(board))
	}
}

// comparePublished checks every board that is published, or should be.
func (c *comparison) comparePublished() {
	rows, _ := c.pool.Query(c.t.Context(), `
		select period, last_day - date '1970-01-01' from boards
		union select 'WEEKLY', $1::integer - generate_series(2, $2::integer)`, int32(c.calendar.Day(time.Now())), historyDays)
	editions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ranking.Edition])
	c.must(err)
	for _, edition := range editions {
		q := oracle.Query{Period: string(edition.Period), Date: min(edition.Last, c.calendar.Day(time.Now())).String(), Depth: depth}
		c.compareBoard("its SQL view", q, func(ctx context.Context) ([]row, error) { return c.readPublished(ctx, edition) })
		c.compareHTTP(q)
	}
}

// compareComputed checks the boards that the API works out from the ledger.
func (c *comparison) compareComputed() {
	now := time.Now()
	today := c.oracle.Date(now)
	queries := []oracle.Query{
		{Period: "TRENDING", At: now},
		{Period: "HOURLY", At: now.Add(-2 * time.Hour)},
		{Period: "LAST_30_DAYS", Date: today},
		{Period: "DAILY", Date: today, By: "units"},
		{Period: "WEEKLY", Date: today, By: "revenue"},
		{Period: "MONTHLY", Date: today, By: "orders"},
		{Period: "DAILY", Date: today, Category: oracle.Categories[0]},
		{Period: "WEEKLY", Date: today, Brand: oracle.Brands[0]},
		{Period: "WEEKLY", Date: today, Category: oracle.Categories[0], Brand: oracle.Brands[1]},
		{Period: "WEEKLY", Date: today, Apart: true},
	}
	for i, segment := range oracle.Filters {
		other := queries[i%len(queries)]
		other.Segment = segment
		queries = append(queries, other, oracle.Query{Period: "DAILY", Date: today, Segment: segment})
	}
	for ago := 2; ago <= historyDays; ago++ {
		queries = append(queries, oracle.Query{Period: "DAILY", Date: oracle.AddDays(today, -ago)})
	}
	for _, q := range queries {
		c.compareHTTP(q)
	}
}

// compareLists asks every API for each built-in list, filled. The first is the one that readers have polled throughout.
func (c *comparison) compareLists() {
	for i, name := range slices.Sorted(maps.Keys(c.oracle.Lists)) {
		for _, scope := range []oracle.Query{{}, {Category: oracle.Categories[0]}, {Apart: true}, {Segment: oracle.Filters[2*i]}} {
			scope.Date = c.oracle.Date(time.Now())
			want := c.oracle.List(oracle.ListQuery{Query: scope, Name: name, Fill: true})
			for _, api := range c.apiURLs {
				c.compareList(api+"/api/v1/lists/"+name+"?"+scopeOf(scope).Encode(), want)
			}
		}
	}
}

// compareList waits as compareBoard does.
func (c *comparison) compareList(url string, want oracle.List) {
	if len(c.found("board")) > 0 {
		return
	}
	c.boards++
	if err := await(c.t.Context(), "it equals the oracle", func(ctx context.Context) error {
		got, err := readPageAt(ctx, url, c.AdminKey)
		if err != nil {
			return err
		}
		if got.HalfLifeDays != want.HalfLife {
			return fmt.Errorf("the half-life is %v, want %v", got.HalfLifeDays, want.HalfLife)
		}
		shown := make([]oracle.Shown, len(got.Content))
		for i, r := range got.Content {
			value, _ := r.Score.Float64() // 0 without a score
			shown[i] = oracle.Shown{Product: r.ProductID, Value: value, Filled: r.Score == ""}
		}
		return want.Check(shown, depth)
	}); err != nil {
		c.find("board of a list from %s: %v", url, err)
	}
}
