package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// shopAt returns a shop that takes events and questions as if it were now.
func shopAt(t *testing.T, zone, now string) *ts.Shop {
	t.Parallel()
	s := ts.New(t, zone)
	s.StopClock(instant(now))
	return s
}

func instant(text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return at
}

func TestAMonthEndsAtTheShopsMidnight(t *testing.T) {
	s := shopAt(t, "Europe/Berlin", "2026-07-01T12:00:00Z")
	s.Book(ts.View("May", instant("2026-05-31T21:59:59Z")), ts.View("June", instant("2026-05-31T22:00:00Z")))
	s.Refresh()
	s.Expect("months", s.SQL(`select year_month, product_id from mv_product_rank_monthly order by 1`), "2026-05 May, 2026-06 June")
}

func TestTodayIsTheShopsDay(t *testing.T) {
	s := shopAt(t, "America/New_York", "2019-04-01T01:30:00Z")
	s.Book(ts.View("A", s.Now))
	page := s.Page(boards.Request{})
	s.Expect("the board with no date", page.BaseDate.String()+" "+ts.Spell(page.Content), "2019-03-31 A 0.1")
}

func viewEachHour(s *ts.Shop, from time.Time, hours int) {
	views := ts.Views(hours, "A", from)
	for i := range views {
		views[i].At = from.Add(time.Duration(i) * time.Hour)
	}
	s.Book(views...)
}

func TestARepeatedHourHasTwoBoardsAndItsDay25Hours(t *testing.T) {
	s := shopAt(t, "America/New_York", "2093-11-03T12:00:00Z")
	s.Book(ts.View("first", instant("2093-11-01T05:30:00Z")), ts.View("second", instant("2093-11-01T06:30:00Z")))
	for hour, want := range map[string]string{
		"2093110101":           "2093-11-01T01:00:00-04:00 first 0.1",
		"2093-11-01T05:59:59Z": "2093-11-01T01:00:00-04:00 first 0.1",
		"2093-11-01T06:00:00Z": "2093-11-01T01:00:00-05:00 second 0.1",
	} {
		page := s.Page(boards.Request{Hour: hour})
		s.Expect(hour, page.Hour.Format(time.RFC3339)+" "+ts.Spell(page.Content), want)
	}
	viewEachHour(s, instant("2093-10-31T00:00:00Z"), 72)
	s.Expect("views", s.SQL(`select view_count from product_metrics_daily where product_id = 'A' and metric_date = '2093-11-01'`), "25")
}

func TestHoursFollowAHalfHourOffset(t *testing.T) {
	s := shopAt(t, "Asia/Kolkata", "2093-04-15T06:00:00Z")
	s.Book(ts.View("A", instant("2093-04-15T04:29:00Z")), ts.View("B", instant("2093-04-15T04:31:00Z")))
	s.Expect("09", s.Board(boards.Request{Hour: "2093041509"}), "A 0.1")
	s.Expect("10", s.Board(boards.Request{Hour: "2093041510"}), "B 0.1")
}

func TestADayWithoutAMidnightHas23HoursAndCarriesOver(t *testing.T) {
	s := shopAt(t, "America/Santiago", "2026-09-10T12:00:00Z")
	viewEachHour(s, instant("2026-09-05T04:00:00Z"), 24+23)
	s.Expect("views", s.SQL(`select metric_date, view_count from product_metrics_daily order by 1`), "2026-09-05 24, 2026-09-06 23")
	s.Expect("that day", s.Board(boards.Request{Date: "2026-09-06"}), "A 2.54")
	s.Expect("the next", s.Board(boards.Request{Date: "2026-09-07"}), "A 0.23")
}

func TestWindowDaysCountsTheDaysWithData(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(monday)), ts.View("A", s.Noon(monday+2)), ts.View("B", s.Noon(monday+6)), ts.View("A", s.Noon(monday+7)), ts.Order("1", "A", 1, "5", s.Noon(monday+1)))
	s.Book(ts.Cancel("1", s.Now))
	s.Refresh()
	s.Expect("published", fmt.Sprint(s.Page(board(ranking.Weekly, monday+6)).WindowDays), "3")
	s.Expect("on demand", fmt.Sprint(s.Page(boards.Request{Period: "weekly", Date: "20260419", By: "units"}).WindowDays), "3")
}

func TestThreeMissedNightsAcrossAMonthsEndAreMadeUp(t *testing.T) {
	s := shopAt(t, "UTC", "2026-04-29T12:00:00Z")
	s.Book(ts.View("A", s.Now.AddDate(0, 0, -1)))
	s.Refresh()
	for range 3 {
		s.Now = s.Now.AddDate(0, 0, 1)
		s.Book(ts.View("A", s.Now.AddDate(0, 0, -1)))
	}
	s.Now = instant("2026-05-02T03:09:59Z")
	s.Expect("due just before the third night's builds", fmt.Sprint(s.Due()), "[month 2026-04 week ending 2026-04-30 week ending 2026-04-29]")
	s.Now = instant("2026-05-02T12:00:00Z")
	s.Refresh()
	s.Expect("weeks", s.SQL(`select base_date, score from mv_product_rank_weekly order by 1`), "2026-04-28 0.1, 2026-04-29 0.2, 2026-04-30 0.3, 2026-05-01 0.4")
	s.Expect("months", s.SQL(`select year_month, score from mv_product_rank_monthly order by 1`), "2026-04 0.3, 2026-05 0.1")
}

func TestJustAfterMidnightOnTheFirstTheMonthIsLastMonth(t *testing.T) {
	s := shopAt(t, "UTC", "2026-05-01T00:05:00Z")
	s.Book(slices.Concat(ts.Views(2, "April", s.Now.Add(-time.Hour)), ts.Views(9, "May", s.Now))...)
	s.Refresh()
	page := s.Page(boards.Request{Period: "MONTHLY"})
	s.Expect("the month with no date", page.YearMonth+" "+ts.Spell(page.Content), "2026-04 April 0.2")
}
