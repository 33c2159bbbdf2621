package ledger_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func segmentLabels(s *testshop.Shop) string { return fmt.Sprint(s.State().Segments.Labels()) }

func segmentProblems(t *testing.T, s *testshop.Shop) (problems string) {
	for _, problem := range (health.Checker{Ledger: s.Ledger, Timeout: time.Minute}).Check(t.Context()).Problems(health.DefaultLimits) {
		if strings.Contains(problem, "segments remove") {
			problems += problem
		}
	}
	return problems
}

func TestAnEventPastTheLimitsCountsForTheWholeShopAndFailsStatus(t *testing.T) {
	for cause, excess := range map[string][]string{"limit of 512 combinations": {"a:new"}, "limit of 4 names": {"b:1", "c:1", "d:1", "e:1"}} {
		t.Run(cause, func(t *testing.T) {
			s := newShop(t)
			var fitting []oracle.Event
			for n := range ranking.MaxCombinations {
				fitting = append(fitting, in(testshop.View("A", s.Now), fmt.Sprint("a:", n)))
			}
			s.Book(fitting...)
			s.Expect("at the limit", segmentProblems(t, s), "")

			hide := in(testshop.Update("B", s.Now, testshop.Fields{"hidden": true}), "a:new")
			if result := s.Book(in(testshop.View("B", s.Now), excess...)); result.Counted != 1 || !strings.Contains(segmentProblems(t, s), cause) {
				t.Errorf("%+v, and status says %q", result, segmentProblems(t, s))
			}
			s.Expect("refused updates", fmt.Sprint(len(s.Book(hide).Refused)), "1")
			s.Expect("the whole shop", scores(s), "A 51.2, B 0.1")

			_, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "a"}, ledger.Apply, "test")
			s.Must(err)
			s.Book(in(testshop.View("C", s.Now), excess...))
			s.Expect("with room", segmentProblems(t, s)+scores(s, excess...), "C 0.1")
		})
	}
}

func TestARemovedLabelLeavesItsCountsToTheWholeShopAndTheOtherLabels(t *testing.T) {
	s := newShop(t)
	s.Book(in(testshop.View("A", s.Now), "market:de", "typo:x"), in(testshop.Order("1", "B", 1, "", s.Now), "market:de", "typo:x"),
		in(testshop.Order("2", "C", 1, "", s.Now), "typo:y"), in(testshop.Like("C", "u", s.Now), "typo:y"))
	s.Must(s.Ledger.Upkeep(t.Context()))
	for _, step := range []struct {
		mode   ledger.Mode
		labels string
	}{{ledger.Preview, "[market:de typo:x typo:y]"}, {ledger.Apply, "[market:de]"}} {
		changed, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "typo"}, step.mode, "test")
		s.Must(err)
		s.Expect("combinations and labels", fmt.Sprint(changed, " ", segmentLabels(s)), "2 "+step.labels)
	}
	s.Expect("the whole shop", scores(s), "C 0.9, B 0.7, A 0.1")
	s.Expect("Germany", scores(s, "market:de"), "B 0.7, A 0.1")

	s.Book(testshop.Cancel("1", s.Now), testshop.Cancel("2", s.Now), testshop.Unlike("C", "u", s.Now), in(testshop.View("A", s.Now), "market:de"), in(testshop.View("D", s.Now), "typo:y"))
	s.Expect("Germany after cancels", scores(s, "market:de"), "A 0.2")
	s.Expect("a label that returns", scores(s, "typo:y"), "D 0.1")
	wantVerified(t, s)
	if _, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "market", Value: "fr"}, ledger.Apply, "test"); !errors.As(err, new(ledger.Invalid)) {
		t.Errorf("removing an unknown label: %v", err)
	}
}
