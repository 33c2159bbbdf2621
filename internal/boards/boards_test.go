package boards_test

import (
	"errors"
	"testing"

	"github.com/shelfrank/shelfrank/internal/boards"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestACrowdInTheArchiveHoldsUpNeitherStorefrontsNorKeys(t *testing.T) {
	s := ts.New(t, ts.Midday())
	s.Book(ts.View("A", s.Now), ts.View("A", s.Noon(s.Today-1)), ts.View("A", s.Noon(s.Today-40)), ts.Update("A", s.Now, ts.Fields{"categories": []string{"Shoes"}}))
	s.Refresh()
	state, service, past := s.State(), boards.New(s.Mirror, nil, 100), (s.Today - 40).String()
	if !service.FillPublicQueue() {
		t.Fatal("the queue is in use")
	}
	for _, c := range []struct {
		request boards.Request
		caller  boards.Caller
		want    error
	}{
		{boards.Request{Date: past}, boards.Public, boards.ErrBusy},
		{boards.Request{Period: "LAST_30_DAYS", Date: past}, boards.Public, boards.ErrBusy},
		{boards.Request{Period: "WEEKLY", Date: past, Category: "Shoes"}, boards.Public, boards.ErrBusy},
		{boards.Request{List: "popular", Segments: []string{"market:made-up"}}, boards.Public, boards.ErrBusy},
		{boards.Request{List: "popular"}, boards.Public, nil},
		{boards.Request{Period: "WEEKLY", Date: past}, boards.Public, nil},
		{boards.Request{Period: "WEEKLY", Date: s.Today.String()}, boards.Public, nil},
		{boards.Request{Date: past, Category: "made up"}, boards.Public, nil},
		{boards.Request{Date: "2001-01-01"}, boards.Public, nil},
		{boards.Request{Category: "Shoes"}, boards.Public, nil},
		{boards.Request{Period: "WEEKLY", Category: "Shoes"}, boards.Public, nil},
		{boards.Request{Date: past}, boards.Trusted, nil},
	} {
		q, err := c.request.Query(state, s.Ledger.Calendar, s.Now)
		s.Must(err)
		if _, err := service.Page(t.Context(), state, q, 0, 20, c.caller); !errors.Is(err, c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
