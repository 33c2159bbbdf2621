package ledger_test

import (
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func reject(t *testing.T, s *testshop.Shop, arrived time.Time, payloads ...string) {
	batch := s.Ledger.NewBatch(ledger.Kafka)
	for _, payload := range payloads {
		batch.Reject(ledger.DeadLetter{Payload: []byte(payload), Arrived: arrived})
	}
	_, err := s.Ledger.Book(t.Context(), batch)
	s.Must(err)
}

const payloads = `select convert_from(payload, 'UTF8') from dead_letters order by id`

func TestEraseFindsAUserInEverySpellingAndStillOnTheWay(t *testing.T) {
	for user, spellings := range map[string][]string{
		"jörg":             {`{"userId":"jörg"}`, `{"userId":"j\u00f6rg"}`, `{"userId":"j\u00F6rg"`, `{"payload":"{\"userId\":\"j\\u00f6rg\"}"}`, `{"url":"/?uid=j%C3%B6rg&a=1"}`},
		"gid://shop/7":     {`{"customer_id":"gid:\/\/shop\/7"}`, `{"userId":"\u0067id://shop/7"}`},
		"😀":                {`{"userId":"\ud83d\ude00"}`},
		"7":                {`{"userId":7}`, `{"userId": 7.0}`, `{"user":{"plan":"a","id":7}}`},
		"jorg@example.com": {`{"email":"jorg@example.com"}`, `to: jorg@example.com`},
	} {
		t.Run(user, func(t *testing.T) {
			t.Parallel()
			const other = `{"userId":"j\u00f6rgen","productId":7}`
			s := testshop.New(t, testshop.Midday())
			reject(t, s, s.Now, append(spellings, other)...)
			_, err := s.Ledger.Erase(t.Context(), user, ledger.Apply)
			s.Must(err)
			s.Expect("the stored letters", s.SQL(payloads), other)

			reject(t, s, s.Now, append(spellings, other)...)
			s.Expect("with those that were still in Kafka", s.SQL(payloads), other+", "+other)
		})
	}
}

func TestALikeFromBeforeAnErasureIsNeverStored(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, testshop.Midday())
	_, err := s.Ledger.Erase(t.Context(), "previewed", ledger.Preview)
	s.Must(err)
	_, err = s.Ledger.Erase(t.Context(), "erased", ledger.Apply)
	s.Must(err)
	s.Book(testshop.Like("A", "erased", s.Now), testshop.Unlike("B", "erased", s.Now), testshop.Like("A", "previewed", s.Now))
	s.Expect("the likes", s.SQL(`select user_id from likes`), "previewed")

	batch := s.Ledger.NewBatch(ledger.Kafka)
	batch.Add(&event.Event{Type: event.Liked, Kind: event.IsLike, ProductID: "D", UserID: "erased", At: s.Now.Add(30 * time.Minute), Origin: event.Origin{Arrived: s.Now}})
	_, err = s.Ledger.Book(t.Context(), batch)
	s.Must(err)
	s.Expect("with one from a clock that was ahead", s.SQL(`select user_id from likes`), "previewed")

	s.Book(testshop.Like("C", "erased", s.Now.Add(30*time.Minute)))
	s.Expect("after a new like", s.SQL(totals), "A 0 1 0 0, C 0 1 0 0")
}
