package rankings_test

import (
	"net/http"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/testenv"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestAnUnpublishedWeekOrMonthAgreesWithItsCategory(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	s.Book(ts.View("shoe", s.Now), ts.Update("shoe", s.Now, ts.Fields{"categories": []string{"Shoes"}}))
	replica := s.Serve(rankings.Settings{})
	for _, query := range []string{"weekly", "weekly&category=Shoes", "monthly", "monthly&category=Shoes"} {
		s.Expect(query, ts.Spell(replica.Page("/rankings?date="+s.Today.String()+"&period="+query).Content), "shoe 0.1")
	}
}

func TestAFailedRedisReadIsCountedAndTheLedgerAnswers(t *testing.T) {
	s := newShop(t)
	s.Must(s.Redis.Set(t.Context(), s.Namespace+":shelfrank:{live}:day:"+s.Today.String(), "not a sorted set", 0).Err())
	before := testenv.TaskFailures(t, "read live boards")
	var page boards.Page
	// A page with a key has counts, and is never read from Redis.
	s.Serve(rankings.Settings{PublicScores: true}).Data("/rankings", ts.NoKey, &page)
	s.Expect("the board", ts.Spell(page.Content), today)
	if testenv.TaskFailures(t, "read live boards") == before {
		t.Error("the failure was not counted")
	}
}

func TestAFailedLoadIsCountedThoughAnOldAnswerIsServed(t *testing.T) {
	s := newShop(t)
	replica := s.Serve(rankings.Settings{})
	path := "/rankings?date=" + (s.Today - 20).String()
	old, before := replica.Get(path, ts.NoKey), testenv.TaskFailures(t, "load answers")
	// A page cannot be filled in without this column, while the mirror goes on following the ledger.
	_, err := s.Pool.Exec(t.Context(), `alter table products rename column image_url to renamed`)
	s.Must(err)
	s.Book(ts.View("cap", s.Noon(s.Today-20)))

	var got ts.Response
	testenv.Eventually(t, "an old answer is served", func() bool {
		got = replica.Get(path, ts.NoKey)
		return got.Header.Get("Shelfrank-Stale-Seconds") != ""
	})
	if got.Status != http.StatusOK || got.Body != old.Body || testenv.TaskFailures(t, "load answers") == before {
		t.Errorf("want the old answer and a counted failure, got %d %s", got.Status, got.Body)
	}
}
