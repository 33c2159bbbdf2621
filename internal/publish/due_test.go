package publish_test

import (
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestANewParentRebuildsOnlyTheBoardsThatItCanChange(t *testing.T) {
	t.Parallel()
	const april15, june15, august15 = ranking.Day(19828), ranking.Day(19889), ranking.Day(19950)
	s := testshop.New(t, "UTC")
	s.Book(testshop.View("shoe", s.Noon(april15)), testshop.View("shoe", s.Noon(june15)), testshop.View("shoe-41", s.Noon(june15)),
		oracle.Event{Type: "PRODUCT_CARTED", Product: "shoe-42", At: s.Noon(august15)}, testshop.View("shoe", s.Noon(august15)))
	s.Refresh()
	for _, step := range []struct{ variant, parent, due string }{
		{"shoe-43", "shoe", ""}, // new to the shop
		{"shoe-43", "boot", ""}, // it has no counts
		{"shoe-41", "shoe", "8 from month 2024-06 to week ending 2024-06-15"},
		{"shoe-42", "shoe", "8 from month 2024-08 to week ending 2024-08-15"},
	} {
		s.Book(testshop.Update(step.variant, s.Now, testshop.Fields{"parentId": step.parent}))
		due, err := s.Builder().Due(t.Context())
		s.Must(err)
		var got string
		if len(due) > 0 {
			got = fmt.Sprintf("%d from %s to %s", len(due), due[0], due[len(due)-1])
		}
		s.Expect("due after moving "+step.variant, got, step.due)
		s.Publish(due...)
		state := s.State()
		for p := range state.Publications() {
			if state.Stale(p) {
				t.Errorf("after moving %s, the %s is still stale", step.variant, p.Edition)
			}
		}
	}
	s.Expect("June", s.Published(ranking.Monthly.Edition(june15)), "shoe 0.2")
}
