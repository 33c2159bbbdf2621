package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// monday is 2026-04-13.
const monday = ranking.Day(20556)

func newShop(t *testing.T) *ts.Shop {
	t.Parallel()
	return ts.New(t, ts.Midday())
}

func board(period ranking.Period, date ranking.Day) boards.Request {
	return boards.Request{Period: string(period), Date: date.String()}
}

func by(measure string, date ranking.Day) boards.Request {
	return boards.Request{By: measure, Date: date.String()}
}

func TestEachOrderHasItsOwnLogarithmInEveryPeriod(t *testing.T) {
	s := newShop(t)
	at := s.Noon(monday)
	s.Book(ts.Order("1", "A", 1, "1000", at), ts.Order("2", "A", 1, "1000000", at), ts.Order("3", "B", 1, "100000", at), ts.Order("4", "B", 1, "100000", at))
	s.Refresh()
	for _, period := range []ranking.Period{ranking.Daily, ranking.Weekly, ranking.Monthly} {
		s.Expect(string(period), s.Board(board(period, monday)), "B 1.5, A 1.49")
	}
}

func TestTheSameSignalsInAnotherOrderTieExactly(t *testing.T) {
	s := newShop(t)
	for _, e := range []oracle.Event{ts.Like("B", "u", s.Now), ts.View("B", s.Now), ts.View("B", s.Now), ts.View("A", s.Now), ts.Like("A", "u", s.Now), ts.View("A", s.Now)} {
		s.Book(e)
		s.Project()
	}
	s.Expect("Redis", s.LiveBoard(ranking.Daily.On(s.Today)), "A 0.4, B 0.4")
	s.Expect("the ledger", s.Board(boards.Request{Include: "all"}), "A 0.4, B 0.4")
}

func TestAHundredShuffledLikesAndUnlikesCountOnce(t *testing.T) {
	s := newShop(t)
	at := s.Noon(monday)
	var events []oracle.Event
	for i := range 100 {
		events = append(events, ts.Unlike("A", "u", at.Add(time.Duration(2*i)*time.Second)), ts.Like("A", "u", at.Add(time.Duration(2*i+1)*time.Second)))
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for batch := range slices.Chunk(events, 23) {
		s.Book(batch...)
	}
	s.Expect("counts", dailyMetrics(s), "2026-04-13 A views=0 likes=1 orders=0 units=0 revenue=0")
}

func TestAnUnlikeOnALaterDayLeavesNothingNegative(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Like("A", "u", s.Noon(monday)))
	s.Refresh()
	s.Must(s.Ledger.Upkeep(t.Context()))
	s.Book(ts.Unlike("A", "u", s.Noon(monday+1)))
	s.Must(s.Ledger.Upkeep(t.Context()))
	s.Refresh()
	s.Expect("counts", dailyMetrics(s), "")
	for _, request := range []boards.Request{board(ranking.Daily, monday), board(ranking.Daily, monday+1), board(ranking.Weekly, monday+6)} {
		s.Expect(fmt.Sprint(request), s.Board(request), "")
	}
}

func TestACancelBeforeAndAfterItsOrderWithdrawsItOnce(t *testing.T) {
	s := newShop(t)
	at := s.Noon(monday)
	s.Book(ts.Cancel("1", at.Add(time.Hour)))
	s.Book(ts.Order("1", "A", 10, "", at), ts.Order("2", "B", 3, "", at))
	s.Expect("duplicates", fmt.Sprint(s.Book(ts.Cancel("1", at.Add(time.Hour))).Duplicates), "1")
	s.Expect("counts", dailyMetrics(s), "2026-04-13 B views=0 likes=0 orders=1 units=3 revenue=0")
	s.Expect("board", s.Board(by("score", monday)), "B 0.7")
}

func TestARefundLowersTheDayOfTheOrderAndACancelTakesTheRest(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 5, "50", s.Noon(monday)))
	s.Book(ts.Refund("r", "1", s.Noon(monday+3), oracle.Item{Product: "A", Quantity: "2"}))
	s.Expect("after the refund", dailyMetrics(s), "2026-04-13 A views=0 likes=0 orders=1 units=3 revenue=30")
	s.Book(ts.Cancel("1", s.Noon(monday+4)))
	s.Expect("after the cancel", dailyMetrics(s), "")
}

func TestOfTwoVersionsOfAnOrderTheLargerStands(t *testing.T) {
	s := newShop(t)
	at := s.Noon(monday)
	s.Book(ts.Order("1", "A", 2, "", at), ts.Order("2", "B", 3, "", at))
	s.Expect("conflicts", fmt.Sprint(s.Book(ts.Order("1", "A", 3, "", at), ts.Order("2", "B", 2, "", at)).Conflicts), "2")
	s.Expect("counts", s.SQL(`select product_id, order_count, units from product_metrics order by 1`), "A 1 3, B 1 3")
}

func TestARefundOfAnAmountAloneKeepsTheUnit(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 1, "20", s.Noon(monday)))
	s.Book(ts.Refund("r", "1", s.Noon(monday+1), oracle.Item{Product: "A", FinalAmount: "5"}))
	s.Expect("counts", dailyMetrics(s), "2026-04-13 A views=0 likes=0 orders=1 units=1 revenue=15")
}

func TestAnOrderAndItsCancelOnTwoConsumersMeet(t *testing.T) {
	s := newShop(t)
	other, err := ledger.Open(t.Context(), s.Pool, ledger.Shop{})
	s.Must(err)
	for i := range 20 {
		id := strconv.Itoa(i)
		var both errgroup.Group
		for l, batch := range map[*ledger.Ledger]*ledger.Batch{
			s.Ledger: s.Batch(ledger.Kafka, ts.Order(id, "A"+id, 1, "5", s.Now)),
			other:    s.Batch(ledger.Kafka, ts.Cancel(id, s.Now)),
		} {
			both.Go(func() error { _, err := l.Book(t.Context(), batch); return err })
		}
		s.Must(both.Wait())
	}
	s.Expect("counts", dailyMetrics(s), "")
}

func TestTwoThousandOrdersOfTheLargestAmountSumExactly(t *testing.T) {
	s := newShop(t)
	for batch := range 2 {
		var orders []oracle.Event
		for i := range 1000 {
			orders = append(orders, ts.Order(fmt.Sprint(batch, "-", i), "A", 1e9, "1000000000000", s.Noon(monday)))
		}
		s.Must(s.Ledger.Upkeep(t.Context())) // the first batch is settled, and the second stays in the journal
		s.Book(orders...)
	}
	s.Refresh()
	s.Expect("counts", dailyMetrics(s), "2026-04-13 A views=0 likes=0 orders=2000 units=2000000000000 revenue=2000000000000000")
	s.Expect("by revenue", s.Board(by("revenue", monday)), "A 2000000000000000")
	s.Expect("by units", s.Board(by("units", monday)), "A 2000000000000")
	s.Expect("the month", s.Published(ranking.Monthly.Edition(monday)), "A 1640")
}

func TestCancellingYesterdaysOrderTakesItsCarryOverAway(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 1, "", s.Noon(s.Today-1)), ts.View("B", s.Now))
	s.Project()
	s.Expect("before", s.LiveBoard(ranking.Daily.On(s.Today)), "B 0.1, A 0.07")
	s.Book(ts.Cancel("1", s.Now))
	s.Project()
	s.Expect("after", s.LiveBoard(ranking.Daily.On(s.Today)), "B 0.1")
}

func records(events ...oracle.Event) (texts []string) {
	for _, e := range events {
		texts = append(texts, e.JSON())
	}
	return texts
}

func TestViewsCountOnceWhenKafkaHasNoCommit(t *testing.T) {
	s, kafka := newShop(t), testenv.Kafka(t)
	today := func() string { return s.LiveBoard(ranking.Daily.On(s.Today)) }
	s.Produce(kafka, records(ts.Views(100, "A", s.Now)...)...)
	stop := s.StartConsumer(kafka, "first")
	s.Await("Redis", today, "A 10")
	stop()

	// A new group has committed nothing, just as one whose consumer died right after its write.
	s.StartConsumer(kafka, "second")
	s.Produce(kafka, records(ts.Views(6, "B", s.Now)...)...) // one behind the old records of each partition
	s.Await("Redis", today, "A 10, B 0.6")
	s.Expect("PostgreSQL", s.SQL(`select product_id, view_count from product_metrics order by 1`), "A 100, B 6")
}

func TestBadEventsBecomeDeadLettersAndHoldNothingUp(t *testing.T) {
	s, kafka := newShop(t), testenv.Kafka(t)
	bad := append(records(ts.View("A", s.Now.Add(24*time.Hour))), "{\"eventType\":\"PRODUCT_VIEWED\",\"productId\":\"A\x00\"}", "not JSON")
	s.Produce(kafka, append(bad, records(ts.Views(10, "A", s.Now)...)...)...)
	s.StartConsumer(kafka, "group")
	s.Await("views", func() string { return s.SQL(`select product_id, view_count from product_metrics`) }, "A 10")
	s.Expect("dead letters", s.SQL(`select substring(reason from 'ahead|NUL|JSON') collate "C" from dead_letters order by 1`), "JSON, NUL, ahead")
}

func TestALateOrderCorrectsItsDayAndEveryWeekThatHoldsIt(t *testing.T) {
	s := newShop(t)
	sunday := monday - 1
	for day := sunday - 1; day <= sunday+7; day++ {
		s.Book(ts.View("B", s.Noon(day)))
	}
	s.Refresh()
	s.Book(ts.Order("1", "A", 1, "9", s.Ledger.Calendar.At(sunday, 23*time.Hour+58*time.Minute)))
	s.Expect("Sunday", s.Board(board(ranking.Daily, sunday)), "A 0.71, B 0.11")
	s.Expect("boards due", fmt.Sprint(len(s.Due())), "8")
	s.Refresh()
	s.Expect("weeks with A", s.SQL(`select min(base_date), max(base_date), count(*) from mv_product_rank_weekly where product_id = 'A'`), "2026-04-12 2026-04-18 7")
	s.Expect("boards due", fmt.Sprint(s.Due()), "[]")
}

func TestBoardsSurviveRedisLosingItsData(t *testing.T) {
	s := newShop(t)
	ctx, today := t.Context(), ranking.Daily.On(s.Today)
	s.Book(ts.View("A", s.Now), ts.Order("1", "C", 1, "", s.Now))
	s.Project()
	keys, err := s.Redis.Keys(ctx, s.Namespace+"*").Result()
	s.Must(err)
	snapshot := map[string]string{}
	for _, key := range keys {
		snapshot[key], err = s.Redis.Dump(ctx, key).Result()
		s.Must(err)
	}
	s.Book(append(ts.Views(2, "B", s.Now), ts.Cancel("1", s.Now))...)
	s.Project()

	for fault, restored := range map[string]map[string]string{"emptied": nil, "an old snapshot": snapshot} {
		s.Must(s.Redis.Del(ctx, keys...).Err())
		for key, dump := range restored {
			s.Must(s.Redis.Restore(ctx, key, time.Hour, dump).Err())
		}
		s.Await(fault+", with no consumer", func() string { return s.Board(boards.Request{}) }, "B 0.2, A 0.1")
		s.Project()
		s.Expect(fault+", in Redis", s.LiveBoard(today), "B 0.2, A 0.1")
	}
}

func TestImportingAndUndoingLeavesEveryBoardAsItWas(t *testing.T) {
	t.Parallel()
	p := newPipeline(t, ts.Midday(), 7, 100, history)
	everything := func() string {
		p.Project()
		p.Refresh()
		return fmt.Sprintln(dailyMetrics(p.Shop), p.LiveBoard(ranking.Daily.On(p.Today)), p.LiveBoard(ranking.Hourly.At(p.Ledger.Calendar, p.Now)),
			p.SQL(`select base_date, rank_no, product_id, score from mv_product_rank_weekly order by 1, 2`), p.Board(boards.Request{Category: "Shoes", By: "revenue"}),
			p.Board(boards.Request{Period: "weekly", Segments: []string{"market:de"}}), p.SQL(`select * from product_segment_signals_daily order by 1, 2, 3, 4`))
	}
	p.deliver()
	p.deliver()
	before := everything()
	p.importFile()
	if everything() == before {
		t.Fatal("the import changed nothing")
	}
	p.upkeep()
	p.undo()
	p.Expect("after the undo", everything(), before)
}

func TestAViewThatAFileAndKafkaBothBroughtOutlivesTheImport(t *testing.T) {
	s := newShop(t)
	view := ts.View("A", s.Now)
	view.ID = "v-1"
	for _, source := range []ledger.Source{1, 2, ledger.Kafka} {
		s.BookFrom(source, view)
	}
	for _, file := range []ledger.Source{1, 2} {
		_, err := s.Ledger.UndoFile(t.Context(), file, ledger.Apply)
		s.Must(err)
		s.Book(view)
		s.Expect("the hour", s.Board(boards.Request{Period: "hourly"}), "A 0.1")
		s.Expect("the day", s.Board(boards.Request{}), "A 0.1")
	}
}

func TestTwoRefundsThatDifferOnlyInTheirProductSettleAlikeInAnyOrder(t *testing.T) {
	var results []string
	for _, products := range [][2]string{{"A", "B"}, {"B", "A"}} {
		s := ts.New(t, ts.Midday())
		for _, id := range products {
			s.Book(ts.Order("o", id, 2, "20", s.Now), ts.Refund("r", "o", s.Now, oracle.Item{Product: id, Quantity: "1"}))
		}
		results = append(results, s.Board(by("units", s.Today)))
	}
	if results[0] != results[1] || results[0] != "A 2, B 1" && results[0] != "B 2, A 1" {
		t.Errorf("got %q", results)
	}
}
