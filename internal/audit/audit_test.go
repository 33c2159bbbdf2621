package audit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

type shop struct {
	audit.Auditor
	t     testing.TB
	pool  *pgxpool.Pool
	redis redis.UniversalClient
	today string // the live board's key
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newShop has the same events on a day of 2024 and now, in a zone where it is about noon.
func newShop(t testing.TB) *shop {
	pool, err := postgres.Open(t.Context(), testenv.Postgres(t))
	must(t, err)
	t.Cleanup(pool.Close)
	_, err = postgres.Migrate(t.Context(), pool)
	must(t, err)
	l, err := ledger.Open(t.Context(), pool, ledger.Shop{Timezone: fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)})
	must(t, err)
	prefix, rdb := testenv.Namespace(t), testenv.Redis(t)
	s := &shop{audit.Auditor{Ledger: l, Live: live.New(rdb, prefix)}, t, pool, rdb, prefix + "{live}:day:" + l.Calendar.Day(time.Now()).String()}
	for i, at := range []time.Time{l.Calendar.Instant(time.Date(2024, 4, 15, 12, 0, 0, 0, time.UTC)), time.Now()} {
		must(t, s.book(ledger.Kafka, at,
			`"PRODUCT_UPDATED","productId":"shoe-41","parentId":"shoe","inStock":false`,
			`"PRODUCT_UPDATED","productId":"shoe-42","parentId":"shoe"`,
			`"PRODUCT_UPDATED","productId":"hat","productName":"Hat","brandName":"Acme","price":19.90,"categories":["a > b","c"]`,
			`"PRODUCT_VIEWED","productId":"hat"`, `"PRODUCT_VIEWED","productId":"hat"`, `"PRODUCT_VIEWED","productId":"shoe-41"`, `"PRODUCT_VIEWED","productId":"fee"`,
			fmt.Sprintf(`"PRODUCT_LIKED","productId":"hat","userId":%d`, i),
			fmt.Sprintf(`"ORDER_CREATED","orderId":%d,"items":[{"productId":"shoe-42","quantity":3,"finalAmount":90.5},{"productId":"hat","finalAmount":20}]`, i),
			fmt.Sprintf(`"ORDER_REFUNDED","eventId":"r%d","orderId":%[1]d,"items":[{"productId":"shoe-42","quantity":1}]`, i)))
		must(t, l.Upkeep(t.Context()))
		must(t, s.book(7, at, `"ORDER_CREATED","productId":"hat","quantity":-1,"finalAmount":5`, `"PRODUCT_VIEWED","productId":"hat"`))
	}
	must(t, l.SetBlocked(t.Context(), "fee", true, "test"))
	s.rebuild()
	return s
}

func (s *shop) book(source ledger.Source, at time.Time, events ...string) error {
	rules, batch := event.Rules{Calendar: s.Ledger.Calendar, Now: time.Now(), File: source != ledger.Kafka}, s.Ledger.NewBatch(source)
	for _, text := range events {
		e, err := rules.Parse(`{"eventType":`+text+`}`, at)
		if err != nil {
			return err
		}
		batch.Add(&e)
	}
	_, err := s.Ledger.Book(context.Background(), batch)
	return err
}

func (s *shop) rebuild() {
	s.t.Helper()
	_, err := s.Rebuild(s.t.Context(), 100)
	must(s.t, err)
}

func (s *shop) verify() audit.Report {
	s.t.Helper()
	report, err := s.Verify(s.t.Context())
	must(s.t, err)
	return report
}

func (s *shop) wantClean(when string) {
	s.t.Helper()
	if report := s.verify(); !report.Passed() {
		s.t.Fatalf("%s: %+v", when, report)
	}
}

func (s *shop) wantNamed(findings []audit.Finding, want string) {
	s.t.Helper()
	if !slices.ContainsFunc(findings, func(f audit.Finding) bool {
		return strings.Contains(fmt.Sprint(f.Place, " ", f.Subject, " ", f.ProductID, ": ", f.Detail), want)
	}) {
		s.t.Errorf("want %q among %+v", want, findings)
	}
}

// wantMended does some damage, which verify must name. After a rebuild, the query contents must give what it gave before.
func (s *shop) wantMended(damage, named, contents string) {
	s.t.Helper()
	before := s.sql(contents)
	s.sql(damage)
	s.wantNamed(s.verify().Differences, named)
	s.rebuild()
	s.wantClean("after mending " + damage)
	if after := s.sql(contents); after != before {
		s.t.Fatalf("after mending %s:\n%s\nwant\n%s", damage, after, before)
	}
}

func (s *shop) sql(statement string) (result string) {
	s.t.Helper()
	statement = strings.NewReplacer("HAT", `(select number from products where id = 'hat')`, "OLD", `grain = 'day' and slot = 19828`).Replace(statement)
	if strings.HasPrefix(statement, "select") {
		must(s.t, s.pool.QueryRow(s.t.Context(), statement).Scan(&result))
		return result
	}
	_, err := s.pool.Exec(s.t.Context(), statement)
	must(s.t, err)
	return ""
}

func TestEachDamageIsNamedAndMended(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const contents = `select concat((select array_agg((metric_date, product_id, view_count, like_count, order_count, units, trim_scale(order_amount)) order by m) from product_metrics_daily m),
		(select array_agg((base_date, rank_no, product_id, score) order by base_date, rank_no) from mv_product_rank_weekly),
		(select array_agg((id, name, brand, price, categories, parent, listable) order by id) from products))`
	for _, c := range []struct{ damage, named string }{
		{`update daily_counts set views = views + 5 where product = HAT`, "daily_counts day 2024-04-15 hat: views 8, should be 3"},
		{`update daily_counts set units = 9, revenue = 1 where product = HAT`, "hat: units 9, should be 0; revenue 1, should be 15"},
		{`truncate daily_counts`, "daily_counts day 2024-04-15 shoe-42: orders 0, should be 1"},
		{`delete from packed_counts where OLD`, "packed_counts day 2024-04-15 hat: views 0, should be 3; likes 0, should be 1"},
		{`update packed_counts set cells = '\xff' where OLD and shard = 0`, "packed_counts day 2024-04-15 : shard 0 cannot be read"},
		{`delete from packed_counts where grain = 'hour'; update upkeep_cursors set packed_version = b.version from buckets b where (b.grain, b.slot) = ('hour', upkeep_cursors.slot)`, "hat: views 0, should be 3"},
		{`update buckets set signals = signals + 1 where OLD`, "buckets day 2024-04-15 : signals 9 and units 2, should be 8 and 2"},
		{`delete from buckets where OLD`, "buckets day 2024-04-15 : signals 0"},
		{`update upkeep_cursors set settled_version = 9e18 where OLD`, "buckets day 2024-04-15 : version"},
		{`update products set name = 'Cap', price = 1, categories = '{}' where id = 'hat'`, `products catalog hat: categories "", should be "a > b\nc"; name "Cap", should be "Hat"`},
		{`update products set parent = HAT where id = 'shoe-41'`, `shoe-41: parent "hat", should be "shoe"`},
		{`update products set hidden = true where id = 'shoe'`, `shoe: hidden "true", should be "false"`},
		{`update products set sold_out = true where id = 'shoe'`, "shoe: sold_out true, should be false"},
		{`update products set blocked = false`, "fee: blocked false, should be true"},
		{`update boards set cells = ''`, "boards month 2024-04 shoe: views 0, should be 1; orders 0, should be 1"},
		{`update boards set scores[1] = '99'`, `mv_product_rank_weekly week ending 2024-04-15 : rank 1 is "hat" with 99`},
		{`update boards set products = products[2:]`, `mv_product_rank_monthly month 2024-04 : rank 1 is "shoe"`},
		{`update boards set window_days = 5`, "window_days 5"},
		{`update boards set version = 9e18`, "make no sense"},
	} {
		s.wantMended(c.damage, c.named, contents)
	}
}

func TestCountsFollowTheirFacts(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sql(`update likes set liked = false; delete from order_facts`)
	differences := s.verify().Differences
	s.wantNamed(differences, "packed_counts day 2024-04-15 hat: likes 1, should be 0; orders 1, should be 0")
	s.wantNamed(differences, "units 2, should be 0; revenue 60.3333, should be 0")
	s.rebuild()
	s.wantClean("after mending")

	s.sql(`insert into order_facts values ('9', null, '\xff')`)
	s.wantNamed(s.verify().Differences, "order_facts order 9 : cannot be read")
	if _, err := s.Rebuild(t.Context(), 100); err == nil {
		t.Error("counts were made from orders that cannot be read")
	}
}

func TestViewsThatNothingVouchesForAreLeftAlone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sql(`update daily_counts set views = views + 1 where day = '2024-04-15'; update buckets set checksum = 99 where OLD`)
	s.rebuild()
	s.wantNamed(s.verify().Differences, "views day 2024-04-15 : the copies disagree")
}

func TestDamagedLiveBoard(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	first := s.redis.ZRange(t.Context(), s.today, 0, 0).Val()[0]
	s.redis.ZAdd(t.Context(), s.today, redis.Z{Member: first, Score: -5e8})
	s.wantNamed(s.verify().Differences, "hat: score 5.00000000, should be 1.2")
	s.redis.ZRem(t.Context(), s.today, first)
	s.wantNamed(s.verify().Waiting, "incomplete")
	s.redis.ZAdd(t.Context(), s.today, redis.Z{Member: "x", Score: -1})
	differences := s.verify().Differences
	s.wantNamed(differences, "hat: not listed")
	s.wantNamed(differences, `"x" should not be listed`)
	s.rebuild()
	s.wantClean("after mending")

	closed := testenv.Redis(t)
	must(t, closed.Close())
	s.Live = live.New(closed, "")
	if report := s.verify(); report.Passed() || len(report.Unchecked) == 0 {
		t.Errorf("without Redis: %+v", report)
	}
}

func TestBoardsThatWaitAreNoDifference(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	must(t, s.book(ledger.Kafka, time.Now(), `"ORDER_CANCELLED","orderId":0`, `"ORDER_CANCELLED","orderId":1`))
	s.sql(`delete from boards where period = 'MONTHLY'`)
	s.wantClean("before the refresh")
	waiting := s.verify().Waiting
	s.wantNamed(waiting, "boards week ending 2024-04-15 : its data")
	s.wantNamed(waiting, "boards month 2024-04 : not built yet")
	s.wantNamed(waiting, "has yet to take in")
}

func TestNoFalseAlarmAndNoLossUnderTraffic(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	ctx, stop := context.WithCancel(t.Context())
	var (
		traffic sync.WaitGroup
		rounds  int
	)
	defer traffic.Wait()
	defer stop()
	traffic.Go(func() { live.Projector{Mirror: mirror.New(s.Ledger, mirror.Overall), Store: s.Live}.Run(ctx) })
	traffic.Go(func() {
		for ; ctx.Err() == nil; rounds++ {
			err := s.book(ledger.Kafka, time.Now(), `"PRODUCT_VIEWED","productId":"shoe-42"`, fmt.Sprintf(`"PRODUCT_LIKED","productId":"p%d","userId":1`, rounds),
				fmt.Sprintf(`"ORDER_CREATED","orderId":"t%d","productId":"p%d"`, rounds, rounds/2), fmt.Sprintf(`"ORDER_CANCELLED","orderId":"t%d"`, rounds/2),
				fmt.Sprintf(`"PRODUCT_UPDATED","productId":"p%d","inStock":%t,"parentId":"p%d"`, rounds/3, rounds%2 == 0, rounds%5))
			if err == nil && rounds%3 == 0 {
				err = s.Ledger.Upkeep(context.Background())
			}
			if err != nil {
				t.Error(err)
			}
		}
	})
	for i := range 12 {
		if i%4 == 3 {
			s.sql(`update buckets set units = units + 1`)
			s.rebuild()
		}
		s.wantClean("under traffic")
	}
	stop()
	traffic.Wait()
	if views := s.sql(`select view_count::text from product_metrics where product_id = 'shoe-42'`); views != fmt.Sprint(rounds) {
		t.Errorf("%s views, want %d", views, rounds)
	}
}

func TestRebuildReachesProcessesThatHoldDamagedCounts(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	follower := mirror.New(s.Ledger, mirror.Overall)
	listed := func() (count int) {
		state, err := follower.Sync(t.Context())
		must(t, err)
		must(t, state.Read(t.Context(), state.Formula(ranking.Daily.On(19828), ""), func(r *mirror.Ranker) { count = len(r.Listed(mirror.Group{})) }))
		return count
	}
	s.sql(`delete from packed_counts where OLD`)
	damaged := listed()
	s.rebuild()
	if mended := listed(); damaged != 0 || mended != 2 {
		t.Errorf("%d products were listed while damaged and %d after, want 0 and 2", damaged, mended)
	}
}
