package ledger_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// views returns a batch of views of a hat. Each is the minutes after ten at which it arrives, and its other fields with single quotes.
func views(t *testing.T, l *ledger.Ledger, source ledger.Source, texts ...string) *ledger.Batch {
	t.Helper()
	rules, batch := event.Rules{Calendar: l.Calendar, Now: l.Now()}, l.NewBatch(source)
	for _, text := range texts {
		after, fields, _ := strings.Cut(text, " ")
		minutes, _ := strconv.Atoi(after)
		at := tenOClock.Add(time.Duration(minutes) * time.Minute)
		fields = strings.NewReplacer("'", `"`, "TIMED", `"occurredAt":"`+at.Format(time.RFC3339)+`"`).Replace(fields)
		e, err := rules.Parse(`{`+fields+`,"eventType":"PRODUCT_VIEWED","productId":"hat"}`, at)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		batch.Add(&e)
	}
	return batch
}

func wantSignals(t *testing.T, s *testshop.Shop, want int) {
	t.Helper()
	var got int
	if s.Must(s.Ledger.Pool().QueryRow(t.Context(), `select coalesce(sum(count), 0) from product_signals_daily`).Scan(&got)); got != want {
		t.Errorf("counted %d, want %d", got, want)
	}
}

func TestWhichViewsAreRepeats(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		views []string
		want  int
	}{
		"neither id nor visitor":         {[]string{"1 TIMED", "1 TIMED"}, 2},
		"a visitor within the hour":      {[]string{"0 'visitorId':'v','eventId':1", "59 'visitorId':'v','eventId':2,TIMED"}, 1},
		"a visitor in the next hour":     {[]string{"59 'visitorId':'v'", "60 'visitorId':'v'"}, 2},
		"a user stands in":               {[]string{"1 'userId':7", "2 'userId':'7'", "3 'userId':7.0", "4 'userId':7,'visitorId':'v'"}, 2},
		"an object names nobody":         {[]string{"1 'userId':{}", "2 'userId':{}", "3 'userId':false", "4 'userId':false"}, 4},
		"another product":                {[]string{"1 'visitorId':'v'", "2 'visitorId':'v','productId':'cap'"}, 2},
		"another segment":                {[]string{"1 'visitorId':'v'", "2 'visitorId':'v','segment':{'market':'de'}"}, 2},
		"another signal":                 {[]string{"1 'visitorId':'v','eventId':1", "2 'visitorId':'v','eventId':1,'eventType':'PRODUCT_CARTED'"}, 2},
		"an id within its hour":          {[]string{"0 'eventId':1,TIMED", "59 'eventId':1,TIMED", "60 'eventId':1,TIMED"}, 2},
		"an id without a time":           {[]string{"0 'eventId':1,'visitorId':'v'", "600 'eventId':1,'visitorId':'v'", "601 'visitorId':'v'"}, 2},
		"a copy with and without a time": {[]string{"0 'eventId':1", "1 'eventId':1,TIMED"}, 1},
		"a copy that lacks the visitor":  {[]string{"0 'eventId':1,'visitorId':'v',TIMED", "0 'eventId':1,TIMED"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			together, apart := testshop.New(t, "UTC"), testshop.New(t, "UTC")
			book(t, together.Ledger, views(t, together.Ledger, ledger.Kafka, test.views...))
			wantSignals(t, together, test.want)

			writers := []*ledger.Ledger{apart.Ledger, anotherProcess(t, apart)}
			for i, view := range test.views {
				book(t, writers[i%2], views(t, apart.Ledger, ledger.Kafka, view))
			}
			wantSignals(t, apart, test.want)
		})
	}
}

func TestVisitorsAreRememberedInTailsAndPages(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	visit := func(l *ledger.Ledger, from, to int) {
		batch := l.NewBatch(ledger.Kafka)
		for n := from; n < to; n++ {
			batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, At: tenOClock, ProductID: "hat", Visitor: fmt.Sprint("visitor-", n)})
		}
		book(t, l, batch)
	}
	early := anotherProcess(t, s)
	visit(early, 0, 1)
	visit(s.Ledger, 0, 20_000)
	for from := 20_000; from < 170_000; from += 5000 {
		visit(s.Ledger, from, from+5000)
	}
	var inTail, inAll, plain int
	s.Must(s.Ledger.Pool().QueryRow(t.Context(), `
		select sum(length(prints)) filter (where page = -1) / 16, sum(length(prints)) / 16, count(*) filter (where position('visitor' in prints) > 0)
		from fingerprints`).Scan(&inTail, &inAll, &plain))
	if inTail > 20_000 || inAll != 170_000 || plain > 0 {
		t.Errorf("%d prints, of which %d in the tail and %d rows in plain text", inAll, inTail, plain)
	}
	late := anotherProcess(t, s)
	visit(late, 7, 8)
	visit(late, 0, 170_001)
	visit(early, 0, 170_002)
	wantSignals(t, s, 170_002)
}

func TestAFailedBookingRemembersNoVisitor(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	book(t, s.Ledger, views(t, s.Ledger, ledger.Kafka, "0 'visitorId':'first'"))
	batch := views(t, s.Ledger, ledger.Kafka, "1 'visitorId':'v'")
	s.SQL(`alter table journal add constraint broken check (false) not valid`)
	if _, err := s.Ledger.Book(t.Context(), batch); err == nil {
		t.Fatal("the booking did not fail")
	}
	s.SQL(`alter table journal drop constraint broken`)
	book(t, s.Ledger, batch)
	wantSignals(t, s, 2)
}

func TestUndoingAFileLeavesWhatOthersBrought(t *testing.T) {
	t.Parallel()
	const first, second = ledger.Source(1), ledger.Source(2)
	s := testshop.New(t, "UTC")
	importer := anotherProcess(t, s)
	book(t, importer, views(t, importer, first, "0 'eventId':1,'visitorId':'a',TIMED", "0 'visitorId':'b'", "0 'eventId':3", "0 'visitorId':'only'"))
	book(t, importer, views(t, importer, second, "1 'eventId':4,'visitorId':'b',TIMED", "1 'visitorId':'c'"))
	book(t, s.Ledger, views(t, s.Ledger, ledger.Kafka,
		"2 'eventId':5,'visitorId':'a',TIMED", "3 'eventId':6,'visitorId':'a',TIMED", "1 'eventId':4,TIMED", "600 'eventId':3"))
	wantSignals(t, s, 5)
	for _, step := range []struct {
		file ledger.Source
		want int
	}{{first, 4}, {second, 3}} {
		_, err := importer.UndoFile(t.Context(), step.file, ledger.Apply)
		s.Must(err)
		wantSignals(t, s, step.want)
	}
	book(t, s.Ledger, views(t, s.Ledger, ledger.Kafka, "4 'visitorId':'only'", "4 'visitorId':'a'"))
	wantSignals(t, s, 4)
}

func TestVisitorsAreForgottenWithViewIDs(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	batch := views(t, s.Ledger, ledger.Kafka, "0 'visitorId':'v'")
	book(t, s.Ledger, batch)
	_, err := s.Ledger.Pool().Exec(t.Context(), `update fingerprints set seen_at = now() - interval '8 days'`)
	s.Must(err)
	_, err = anotherProcess(t, s).Prune(t.Context(), 0)
	s.Must(err)
	book(t, s.Ledger, batch)
	wantSignals(t, s, 2)
}
