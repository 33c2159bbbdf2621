package rankings_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestPollingWithoutAKeyCountsNoOrders(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	s.Book(ts.Update("mug", s.Now, ts.Fields{"categories": []string{"Kitchen"}}), ts.Order("old", "mug", 1, "0", s.Noon(s.Today-40)))
	replica, open := s.Serve(rankings.Settings{}), s.Serve(rankings.Settings{PublicScores: true})
	today, hour := "&date="+s.Today.String(), "?hour="+s.Now.UTC().Format("2006-01-02T15:04Z")
	paths := []string{
		"/rankings", "/rankings?format=csv", "/rankings?page=9", "/rankings?category=Kitchen", "/rankings/hourly" + hour,
		"/rankings?period=weekly" + today, "/rankings?period=monthly" + today, "/rankings?period=last_30_days" + today,
		"/products/mug", "/products/mug/history", "/ranks?productId=mug",
	}

	const orders = 6
	started, answers, openTimes := time.Now(), map[string]map[string]bool{}, map[time.Time]bool{}
	for n := 1; n <= orders; n++ {
		s.Book(ts.Order(strconv.Itoa(n), "mug", 1, "0", s.Now))
		s.Publish(ranking.Monthly.Edition(s.Today))
		score := fmt.Sprintf("mug %.2g", 0.7*float64(n))
		replica.Await("/rankings?period=monthly"+today, score)
		for _, path := range paths {
			if answers[path] == nil {
				answers[path] = map[string]bool{}
			}
			got := replica.Get(path, ts.NoKey)
			answers[path][got.Header.Get("ETag")+got.Body] = true
		}
		var page boards.Page
		s.Await("public scores", func() string { open.Data("/rankings", ts.NoKey, &page); return ts.Spell(page.Content) }, score)
		openTimes[page.AggregatedAt.UTC()] = true
	}

	minutes := int(time.Now().Unix()/60-started.Unix()/60) + 1
	for path, different := range answers {
		if len(different) > minutes {
			t.Errorf("%s gave %d different answers in %d minutes of the clock", path, len(different), minutes)
		}
	}
	if len(openTimes) != orders {
		t.Errorf("with public scores, aggregatedAt had %d values for %d orders", len(openTimes), orders)
	}
}

func TestAnOrderOfAHiddenProductLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	s.Book(ts.Update("secret", s.Now, ts.Fields{"hidden": true}))
	before := s.Serve(rankings.Settings{}).Get("/rankings", ts.NoKey).Body
	s.Book(ts.Order("1", "secret", 1, "10", s.Now))
	s.Expect("the board", s.Serve(rankings.Settings{}).Get("/rankings", ts.NoKey).Body, before)
}
