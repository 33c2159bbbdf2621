package consumer

import (
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func (r *rig) order(id string) *kgo.Record {
	return &kgo.Record{Topic: r.topic, Value: fmt.Appendf(nil, `{"eventType":"ORDER_CREATED","orderId":%q,"items":[{"productId":"mug"}]}`, id)}
}

// failOrders makes PostgreSQL raise an error at each statement that stores orders for which a condition holds.
func (r *rig) failOrders(condition, code string) {
	r.exec(`
		create sequence failures;
		create function fail() returns trigger language plpgsql as $$ begin
			if (select ` + condition + ` from added) then
				perform nextval('failures');
				raise exception 'injected' using errcode = '` + code + `';
			end if;
			return null;
		end $$;
		create trigger fail after insert on order_facts referencing new table as added execute function fail()`)
}

// sendAroundOrders sends 50 views to each of two partitions, with orders among them.
func (r *rig) sendAroundOrders(ids ...string) {
	records := r.views(0, "shoe", 30)
	for _, id := range ids {
		records = append(records, r.order(id))
	}
	records = append(append(records, r.views(0, "shoe", 20)...), r.views(1, "shoe", 50)...)
	r.must(r.producer.ProduceSync(r.Context(), records...).FirstErr())
}

func (r *rig) wantOrdersAndLetters(orders, letters int) {
	r.Helper()
	gotOrders, gotLetters := r.number(`select coalesce(sum(order_count), 0) from product_metrics`), r.number(`select count(*) from dead_letters`)
	if gotOrders != orders || gotLetters != letters {
		r.Errorf("%d orders and %d dead letters, want %d and %d", gotOrders, gotLetters, orders, letters)
	}
}

func TestOnlyTheRecordThatTheLedgerRefusesIsADeadLetter(t *testing.T) {
	for name, spoil := range map[string]func(*rig){
		"damaged facts":        func(r *rig) { r.exec(`insert into order_facts (id, facts) values ('bad', '\xff')`) },
		"a constraint":         func(r *rig) { r.exec(`alter table order_facts add check (id <> 'bad')`) },
		"a program limit":      func(r *rig) { r.failOrders(`bool_or(id = 'bad')`, "54000") },
		"work that takes long": func(r *rig) { r.failOrders(`bool_or(id = 'bad')`, "25P03") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			r.sendAroundOrders("first", "bad", "last")
			r.start()
			r.wantViews("shoe", 100)
			r.wantOrdersAndLetters(2, 1)
			if r.number(`select count(*) from dead_letters where origin = $1 and payload = $2`, r.topic+"/0@31", r.order("bad").Value) != 1 {
				t.Error("the dead letter is not the record at fault")
			}
		})
	}
}

func TestABatchThatIsOnlyTooLargeLeavesNoDeadLetter(t *testing.T) {
	r := newRig(t)
	r.failOrders(`count(*) > 2`, "57014")
	r.sendAroundOrders("a", "b", "c", "d", "e", "f", "g")
	r.start()
	r.wantViews("shoe", 100)
	r.wantOrdersAndLetters(7, 0)
}

func TestAnOutageMakesNoDeadLetter(t *testing.T) {
	for name, outage := range map[string]struct{ table, code string }{
		"statements time out":             {"order_facts", "57014"},
		"the disk is full":                {"order_facts", "53100"},
		"transaction ids have run out":    {"ledger_versions", "54000"},
		"this process keeps being frozen": {"ledger_versions", "25P03"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.start()
			r.awaitEnd()
			r.failOrders(`count(*) > 0`, outage.code)
			r.exec(`drop trigger fail on order_facts;
				create trigger fail after insert on ` + outage.table + ` referencing new table as added execute function fail()`)
			r.must(r.producer.ProduceSync(t.Context(), r.order("a"), r.order("b")).FirstErr())
			testenv.Eventually(t, "booking has failed many times", func() bool { return r.number(`select last_value from failures`) > 7 })
			r.exec(`drop function fail cascade`)
			r.awaitEnd()
			r.wantOrdersAndLetters(2, 0)
		})
	}
}

func TestABatchFromBeforeALossIsFenced(t *testing.T) {
	r := newRig(t)
	l := r.openLedger()
	book := func(from ledger.Position, next int64, epoch int32) (ledger.Position, error) {
		move, batch := partitions.MoveFrom(from), l.NewBatch(ledger.Kafka)
		move.To.Next, move.To.LeaderEpoch = next, epoch
		if start := startOf(move); start != from {
			t.Errorf("a half would start at %+v, want %+v", start, from)
		}
		batch.Advance(move)
		_, err := l.Book(t.Context(), batch)
		return move.To, err
	}
	frozenAt, err := book(ledger.Position{Stream: r.topic}, 100, 3)
	r.must(err)
	wentBack, err := book(frozenAt, 90, 3)
	r.must(err)
	_, err = book(wentBack, 100, 4)
	r.must(err)
	if _, err := book(frozenAt, 110, 3); !errors.Is(err, ledger.ErrFenced) {
		t.Errorf("the same offset of the lost log: %v, want ErrFenced", err)
	}
}

func TestARefundPastAnOrdersLimitIsADeadLetterThatNamesItsRecord(t *testing.T) {
	r := newRig(t)
	var records []*kgo.Record
	for id := range facts.MaxOrderRefunds + 1 {
		records = append(records, &kgo.Record{Topic: r.topic, Partition: 2, Value: fmt.Appendf(nil, `{"eventType":"ORDER_REFUNDED","orderId":0,"eventId":%d}`, id)})
	}
	r.must(r.producer.ProduceSync(t.Context(), records...).FirstErr())
	r.start()
	r.awaitEnd()
	letters, err := r.openLedger().NewestLetters(t.Context(), ledger.LetterFilter{}, 2)
	if err != nil || len(letters) != 1 || letters[0].Stream != r.topic || letters[0].Origin != r.topic+"/2@1000" {
		t.Errorf("%+v, %v", letters, err)
	}
}
