package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestEveryStoreBreaksTiesByLengthAndThenBytes(t *testing.T) {
	s := newShop(t)
	for _, id := range []string{"10", "a", "2", "B", "100"} {
		s.Book(ts.View(id, s.Noon(s.Today-1)))
	}
	week, month := ranking.Weekly.Edition(s.Today-1), ranking.Monthly.Edition(s.Today-1)
	s.Project()
	s.Publish(week, month)
	const want = "2 0.1, B 0.1, a 0.1, 10 0.1, 100 0.1"
	s.Expect("Redis", s.LiveBoard(ranking.Daily.On(s.Today-1)), want)
	s.Expect("the weekly view", s.Published(week), want)
	s.Expect("the monthly view", s.Published(month), want)
	replica := s.Serve(rankings.Settings{})
	for _, period := range []string{"DAILY", "WEEKLY", "MONTHLY", "LAST_30_DAYS"} {
		var items []boards.Item
		for page := range 4 {
			items = append(items, replica.Page(fmt.Sprintf("/rankings?period=%s&date=%s&size=2&page=%d", period, s.Today-1, page)).Content...)
		}
		s.Expect(period, ts.Spell(items), want)
	}
}

func TestHiddenProductsLeaveNoGaps(t *testing.T) {
	s := newShop(t)
	var events []oracle.Event
	for n := 1; n <= 150; n++ {
		id := strconv.Itoa(n)
		events = append(events, ts.Order(id, id, 1, strconv.Itoa(1000-n), s.Now), ts.Update(id, s.Now, ts.Fields{"hidden": n <= 8}))
	}
	s.Book(events...)
	s.Project()
	s.Publish(ranking.Weekly.Edition(s.Today))
	replica := s.Serve(rankings.Settings{})
	for _, period := range []string{"DAILY", "WEEKLY"} {
		for number := range 5 {
			page := replica.Page(fmt.Sprintf("/rankings?period=%s&page=%d", period, number))
			s.Expect("sizes", fmt.Sprint(len(page.Content), page.TotalElements, page.TotalPages), "20 100 5")
			for i, item := range page.Content {
				var own boards.RankedProduct
				replica.Data("/products/"+item.ProductID, ts.NoKey, &own)
				rank := 20*number + i + 1
				s.Expect(period, fmt.Sprintln(item.ProductID, item.Rank, or(own.Rank, 0), or(own.Ranks.Weekly, 0)), fmt.Sprintln(rank+8, rank, rank, rank))
			}
		}
	}
	var last boards.RankedProduct
	replica.Data("/products/150", ts.NoKey, &last)
	s.Expect("daily and weekly rank below the board", fmt.Sprint(or(last.Rank, 0), or(last.Ranks.Weekly, 0)), "142 0")
}

func TestAPublishedBoardIsFilledFromTheLedgerWhenItsSpareRunsOut(t *testing.T) {
	s := newShop(t)
	s.Depth = 1
	var events, hidings []oracle.Event
	for n := 1; n <= 12; n++ {
		events = append(events, ts.View(strconv.Itoa(n), s.Noon(monday)))
		hidings = append(hidings, ts.Update(strconv.Itoa(n), s.Now, ts.Fields{"hidden": n < 12}))
	}
	s.Book(events...)
	s.Refresh()
	s.Book(hidings...)
	s.Expect("the week", s.Board(board(ranking.Weekly, monday)), "12 0.1")
}

func TestVariantsCountForTheirParent(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "Shoe-41", 3, "", s.Now), ts.Order("2", "Shoe-42", 4, "", s.Now), ts.Order("3", "Hat", 5, "", s.Now))
	s.Book(ts.Update("Shoe-41", s.Now, ts.Fields{"parentId": "Shoe", "inStock": false}), ts.Update("Shoe-42", s.Now, ts.Fields{"parentId": "Shoe"}))
	s.Expect("by units", s.Board(by("units", s.Today)), "Shoe 7, Hat 5")
	s.Book(ts.Update("Shoe-42", s.Now, ts.Fields{"inStock": false}))
	s.Expect("with every variant sold out", s.Board(by("units", s.Today)), "Hat 5")
}

func inCategories(s *ts.Shop, categories ...string) string {
	return ts.Join(categories, func(c string) string { return c + ": " + s.Board(boards.Request{By: "units", Category: c}) })
}

func TestAProductInTwoCategoriesCountsOnceOverall(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 3, "", s.Now), ts.Order("2", "B", 5, "", s.Now), ts.Update("A", s.Now, ts.Fields{"categories": []string{"x > a", "x > b"}}))
	s.Expect("overall", s.Board(by("units", s.Today)), "B 5, A 3")
	s.Expect("categories", inCategories(s, "x > a", "x>b", "x"), "x > a: A 3, x>b: A 3, x: A 3")
}

func TestAProductMovesBetweenCategories(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 3, "", s.Now), ts.Update("A", s.Now, ts.Fields{"categories": []string{"a", "b"}}))
	s.Expect("before", inCategories(s, "a", "b", "c"), "a: A 3, b: A 3, c: ")
	s.Book(ts.Update("A", s.Now, ts.Fields{"categories": []string{"b", "c"}}))
	s.Expect("after", inCategories(s, "a", "b", "c"), "a: , b: A 3, c: A 3")
}

func TestTheLatestStockStandsAndLeavesOtherFieldsAlone(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 3, "", s.Now), ts.Update("A", s.Now.Add(-time.Hour), ts.Fields{"categories": []string{"a"}}))
	s.Book(ts.Update("A", s.Now, ts.Fields{"inStock": true}))
	s.Book(ts.Update("A", s.Now.Add(-5*time.Minute), ts.Fields{"inStock": false}))
	s.Expect("category", inCategories(s, "a"), "a: A 3")
}

func TestASoldOutProductReturnsWithItsScoreAndNothingIsRebuilt(t *testing.T) {
	s := newShop(t)
	s.Book(append(ts.Views(2, "A", s.Noon(s.Today-1)), ts.View("B", s.Noon(s.Today-1)))...)
	week := ranking.Weekly.Edition(s.Today - 1)
	s.Refresh()
	replica := s.Serve(rankings.Settings{})
	for _, want := range []string{"B 0.1", "A 0.2, B 0.1"} {
		s.Book(ts.Update("A", s.Now, ts.Fields{"inStock": strings.HasPrefix(want, "A")}))
		s.Project()
		replica.Await("/rankings?date="+week.Last.String(), want)
		replica.Await("/rankings?period=WEEKLY", want)
		s.Expect("the view", s.Published(week), want)
		s.Expect("boards due", fmt.Sprint(s.Due()), "[]")
	}
}

func TestTrendingFavoursGrowthAndNeedsVolume(t *testing.T) {
	s := newShop(t)
	earlier := s.Now.Add(-24 * time.Hour)
	_, err := s.Ledger.SetWeights(t.Context(), "order=10,amount=0", "test")
	s.Must(err)
	events := append(ts.Views(3, "C", s.Now), ts.View("C", earlier))
	for _, sales := range []struct {
		product string
		orders  int
		at      time.Time
	}{{"A", 1, earlier}, {"A", 10, s.Now}, {"B", 100, earlier}, {"B", 101, s.Now}} {
		for range sales.orders {
			events = append(events, ts.Order(strconv.Itoa(len(events)), sales.product, 1, "", sales.at))
		}
	}
	s.Book(events...)
	s.Expect("trending", s.Board(boards.Request{Period: "trending"}), "A 4.5, B 0.0099")
}

func TestNamesStayTextInASpreadsheet(t *testing.T) {
	s := newShop(t)
	s.Book(slices.Concat(ts.Views(3, "A", s.Now), ts.Views(2, "B", s.Now), ts.Views(1, "-2+3", s.Now))...)
	s.Book(ts.Update("A", s.Now, ts.Fields{"productName": "=1+1", "brandName": "@SUM(1)"}), ts.Update("B", s.Now, ts.Fields{"productName": `<script>,"x"`}))
	replica := s.Serve(rankings.Settings{})
	s.Expect("page", replica.Get("/rankings?format=csv", ts.NoKey).Body, "\uFEFF"+`rank,productId,productName,brandName,price,previousRank,currency,url,inStock,hidden
1,A,'=1+1,'@SUM(1),,,,,true,false
2,B,"<script>,""x""",,,,,,true,false
3,'-2+3,,,,,,,true,false
`)
	s.Expect("export", replica.Get("/rankings/export?format=csv", ts.AdminKey).Body,
		"\uFEFF"+`rank,productId,score,productName,brandName,price,previousRank,views,likes,orders,units,revenue,carriedOver,currency,url,inStock,hidden,cart
1,A,0.3,'=1+1,'@SUM(1),,,3,0,0,0,0,0,,,true,false,0
2,B,0.2,"<script>,""x""",,,,2,0,0,0,0,0,,,true,false,0
3,'-2+3,0.1,,,,,1,0,0,0,0,0,,,true,false,0
`)
}
