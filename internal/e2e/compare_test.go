package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// compare brings each projection up to date, and compares it with the oracle.
func (p *pipeline) compare() {
	p.recount()
	want := p.oracle()
	p.Expect("product_metrics_daily", dailyMetrics(p.Shop), oracleMetrics(want))
	p.Expect("product_metrics", p.SQL(`select product_id, `+testshop.CountColumns+` from product_metrics order by product_id`),
		spellCounts("", want.Metrics().Counts(oracle.Window{Until: p.Now.Add(time.Hour)})))
	_, err := p.markets.CompareViews(p.t.Context(), want)
	p.Must(err)
	_, err = p.markets.CompareFamilyViews(p.t.Context(), want)
	p.Must(err)
	p.compareCatalog(want)
	p.comparePublished(want)
	p.compareLive(want)
	for range 20 {
		q := p.anyQuery()
		q.Apart = p.random.IntN(3) == 0
		p.compareBoard(want, q)
	}
	p.compareRanks(want, "")
	p.compareRanks(want, pick(p, oracle.Filters...))

	report, err := audit.Auditor{Ledger: p.Ledger, Live: p.Live}.Verify(p.t.Context())
	if p.Must(err); !report.Passed() {
		p.t.Errorf("verify: %+v", report)
	}
}

func dailyMetrics(s *testshop.Shop) string {
	return s.SQL(`select metric_date, product_id, ` + testshop.CountColumns + ` from product_metrics_daily order by metric_date, product_id`)
}

func oracleMetrics(shop *oracle.Shop) string {
	days := shop.Metrics().Daily()
	return testshop.Join(slices.Sorted(maps.Keys(days)), func(date string) string { return spellCounts(date+" ", days[date]) })
}

func spellCounts(prefix string, counts map[string]oracle.Counts) string {
	return testshop.Join(slices.Sorted(maps.Keys(counts)), func(id string) string { return prefix + id + " " + counts[id].String() })
}

func spell(entries []oracle.Entry) string { return testshop.Join(entries, oracle.Entry.String) }

func (p *pipeline) compareCatalog(want *oracle.Shop) {
	ids := slices.Collect(maps.Keys(want.Catalog))
	stored, err := p.Ledger.ProductsByID(p.t.Context(), ids...)
	p.Must(err)
	p.Expect("products in the catalog", fmt.Sprint(len(stored)), fmt.Sprint(len(ids)))
	for _, got := range stored {
		fields, groups := want.Catalog[got.ID], want.Grouped(got.ID)
		p.Expect("catalog entry of "+got.ID,
			fmt.Sprintln(or(got.Name, ""), or(got.Brand, ""), or(got.Price, ""), slices.Compact(slices.Sorted(slices.Values(got.Categories))), or(got.ParentID, got.ID), got.Hidden),
			fmt.Sprintln(fields.Text("productName"), groups.Text("brandName"), fields.Text("price"), groups.Categories(), cmp.Or(fields.Text("parentId"), got.ID), fields["hidden"] == true))
	}
}

func or[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func (p *pipeline) comparePublished(want *oracle.Shop) {
	query := func(e ranking.Edition) oracle.Query {
		return oracle.Query{Period: string(e.Period), Date: e.Last.String(), Depth: p.Depth}
	}
	expect := func(how string, e ranking.Edition) {
		p.Expect(e.String()+", built "+how, p.Published(e), spell(want.Board(query(e))))
		p.Expect(e.String()+" in published_ranks", p.SQL(`
			select product_id, trim_scale(round(score, 4)) from published_ranks
			where period = $1 and last_day = $2 and in_stock and not hidden and not blocked order by rank_no limit $3`, string(e.Period), e.Last.Time(), p.Depth),
			spell(want.Board(query(e))))
	}
	edition, laterViews := pick(p, ranking.Weekly, ranking.Monthly).Edition(p.Today-ranking.Day(p.random.IntN(3))), 50
	if runsShort(want, query(edition)) {
		laterViews = 0 // such a board is summed again from the ledger, which would rightly count them
	}
	p.publishInParts(edition, laterViews)
	expect("in parts", edition)

	p.Refresh()
	for _, period := range []ranking.Period{ranking.Weekly, ranking.Monthly} {
		if _, built := p.State().Publication(period.Edition(p.Today)); !built {
			p.Publish(period.Edition(p.Today), period.Edition(p.Today-1))
		}
	}
	for publication := range p.State().Publications() {
		expect("whole", publication.Edition)
	}
}

// runsShort reports whether the rows that a build keeps in reserve cannot fill a board.
func runsShort(shop *oracle.Shop, q oracle.Query) bool {
	all := q
	all.IncludeAll, all.Depth = true, 10*q.Depth
	built, listed := shop.Board(all), shop.Board(q)
	return len(built) == all.Depth && (len(listed) < q.Depth || rankOn(built, listed[q.Depth-1].Product) == 0)
}

func (p *pipeline) compareLive(want *oracle.Shop) {
	p.Project()
	for _, board := range live.Recent(p.Ledger.Calendar, p.Now) {
		q := testshop.LiveQuery(board)
		p.Expect(fmt.Sprintf("%+v in Redis", q), p.LiveBoard(board), spell(want.Board(q)))
	}
}

func (p *pipeline) anyQuery() oracle.Query {
	date := p.Today - ranking.Day(pick(p, 0, 0, 0, 1, 1, 2, 8))
	q := oracle.Query{Period: pick(p, "HOURLY", "DAILY", "DAILY", "WEEKLY", "MONTHLY", "LAST_30_DAYS", "CUSTOM", "TRENDING"), IncludeAll: p.random.IntN(5) == 0}
	switch q.Period {
	case "HOURLY", "TRENDING":
		q.At = p.Now.Add(-time.Duration(pick(p, 0, 0, 1, 2, 30)) * time.Hour)
	case "CUSTOM":
		q.From, q.Date = (date - ranking.Day(p.random.IntN(5))).String(), date.String()
	default:
		q.Date = date.String()
	}
	if q.Period != "TRENDING" {
		q.By = pick(p, "score", "score", "score", "orders", "units", "revenue")
	}
	q.Segment = pick(p, "", pick(p, oracle.Filters...))
	switch p.random.IntN(6) {
	case 0:
		q.Category = pick(p, append([]string{"Shoes > Road", "Shoes"}, oracle.Categories...)...)
	case 1:
		q.Brand = pick(p, oracle.Brands...)
	case 2:
		q.Category, q.Brand = pick(p, "Shoes", "Hats"), pick(p, oracle.Brands...)
	}
	return q
}

func request(q oracle.Query) boards.Request {
	r := boards.Request{Period: q.Period, Date: q.Date, By: q.By, Category: q.Category, Brand: q.Brand, Segments: q.Segment.Labels()}
	if q.Period == "CUSTOM" {
		r.Period, r.Date, r.From, r.To = "", "", q.From, q.Date
	}
	if !q.At.IsZero() {
		r.Hour = q.At.Format(time.RFC3339)
	}
	if q.Apart {
		r.Variants = "apart"
	}
	if q.IncludeAll {
		r.Include = "all"
	}
	return r
}

// compareBoard compares an export, and a page with its breakdowns.
func (p *pipeline) compareBoard(want *oracle.Shop, asked oracle.Query) {
	state, what := p.State(), fmt.Sprintf("%+v", asked)
	q, err := request(asked).Query(state, p.Ledger.Calendar, p.Now)
	p.Must(err)
	entries := want.Board(asked)
	everything, err := p.service.Everything(p.t.Context(), state, q, boards.Trusted)
	p.Must(err)
	p.Expect("export of "+what, testshop.Join(everything.Entries, func(e mirror.Entry) string { return e.ID + " " + ranking.Show(e.Value) }), spell(entries))

	q.Explained = true
	page, err := p.service.Page(p.t.Context(), state, q, 0, p.Depth, boards.Trusted)
	p.Must(err)
	p.Expect(what,
		testshop.Join(page.Content, func(item boards.Item) string {
			b := item.Breakdown
			maps.DeleteFunc(b.Signals, func(_ string, count int64) bool { return count == 0 })
			return fmt.Sprintf("%s %s views=%d likes=%d orders=%d units=%d revenue=%s %v", item.ProductID, item.Score, b.Views, b.Likes, b.Orders, b.Units, b.Revenue, b.Signals)
		}),
		testshop.Join(entries[:min(p.Depth, len(entries))], func(e oracle.Entry) string { return fmt.Sprint(e, e.Counts, e.Counts.Signals()) }))

	before := want.Board(p.periodBefore(asked))
	for _, item := range page.Content {
		shown := want.Shown(asked.Segment, item.ProductID)
		p.Expect(item.ProductID+" on "+what,
			fmt.Sprintln(or(item.ProductName, ""), or(item.Price, ""), or(item.Currency, ""), or(item.URL, ""), or(item.ImageURL, ""), item.InStock),
			fmt.Sprintln(shown.Text("productName"), shown.Text("price"), shown.Text("currency"), shown.Text("url"), shown.Text("imageUrl"), shown["inStock"]))
		p.Expect("previous rank of "+item.ProductID+" on "+what, fmt.Sprint(or(item.PreviousRank, 0)), fmt.Sprint(rankOn(before, item.ProductID)))
	}
}

func rankOn(board []oracle.Entry, product string) int {
	return 1 + slices.IndexFunc(board, func(e oracle.Entry) bool { return e.Product == product })
}

func (p *pipeline) periodBefore(q oracle.Query) oracle.Query {
	switch q.Depth = p.Depth; q.Period {
	case "HOURLY":
		q.At = q.At.Add(-time.Hour)
	case "TRENDING":
		q.At = q.At.Add(-24 * time.Hour)
	case "MONTHLY":
		q.Date = oracle.AddDays(q.Date[:len("2026-04-")]+"01", -1)
	case "CUSTOM":
		for first := q.From; q.Date >= first; {
			q.From, q.Date = oracle.AddDays(q.From, -1), oracle.AddDays(q.Date, -1)
		}
	default:
		q.Date = oracle.AddDays(q.Date, -map[string]int{"DAILY": 1, "WEEKLY": 7, "LAST_30_DAYS": 30}[q.Period])
	}
	return q
}

func (p *pipeline) compareRanks(want *oracle.Shop, segment oracle.Filter) {
	ids := slices.Sorted(maps.Keys(want.Catalog))
	state, calendar := p.State(), p.Ledger.Calendar
	today := oracle.Query{Period: "DAILY", Date: p.Today.String(), Segment: segment}
	q, err := request(today).Query(state, calendar, p.Now)
	p.Must(err)
	var results []*boards.RankedProduct
	testenv.Eventually(p.t, "ranks catch up", func() bool {
		var trailing bool
		results, trailing, err = p.service.RankedProducts(p.t.Context(), state, ids, q, boards.Trusted)
		return err != nil || !trailing
	})
	p.Must(err)

	newest := func(period ranking.Period) []oracle.Entry {
		publication, _ := state.Newest(period)
		return want.Board(oracle.Query{Period: string(period), Date: publication.Edition.Last.String(), Depth: p.Depth, Segment: segment})
	}
	hourly, daily, weekly, monthly := want.Board(oracle.Query{Period: "HOURLY", At: p.Now, Segment: segment}), want.Board(today), newest(ranking.Weekly), newest(ranking.Monthly)
	byCategory := map[string][]oracle.Entry{}
	for _, today.Category = range append([]string{"Shoes > Road"}, oracle.Categories...) {
		today.Depth = p.Depth
		byCategory[today.Category] = want.Board(today)
	}
	for i, id := range ids {
		rank := func(board []oracle.Entry) int { return rankOn(board, want.Owner(id)) }
		got := results[i].Ranks
		p.Expect("ranks of "+id+" in "+string(segment), fmt.Sprint(or(got.Hourly, 0), or(got.Daily, 0), or(got.Weekly, 0), or(got.Monthly, 0)),
			fmt.Sprint(rank(hourly), rank(daily), rank(weekly), rank(monthly)))
		var inCategories []string
		for _, category := range slices.Sorted(maps.Keys(byCategory)) {
			if rank := rank(byCategory[category]); rank > 0 {
				inCategories = append(inCategories, fmt.Sprint(boards.CategoryRank{Category: category, Rank: rank}))
			}
		}
		p.Expect("category ranks of "+id+" in "+string(segment), fmt.Sprint(results[i].CategoryRanks), "["+strings.Join(inCategories, " ")+"]")
	}
}
