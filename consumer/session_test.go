package consumer

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// polled counts the records that a consumer has taken from its client.
type polled struct{ atomic.Int64 }

func (p *polled) OnFetchRecordUnbuffered(_ *kgo.Record, taken bool) {
	if taken {
		p.Add(1)
	}
}

// A member that a loaded machine starves would be put out of the group, and rightly fenced.
var patientGroup = kgo.SessionTimeout(time.Minute)

func TestConsumersShareAndHandOverPartitionsWithoutBeingFenced(t *testing.T) {
	r := newRig(t)
	traffic, endTraffic := context.WithCancel(t.Context())
	var (
		sending sync.WaitGroup
		sent    int
	)
	defer sending.Wait()
	defer endTraffic()
	sending.Go(func() {
		for turn := int32(0); ops.Sleep(traffic, 3*time.Millisecond) == nil; turn++ {
			if err := r.producer.ProduceSync(t.Context(), r.views(turn%partitionCount, "shoe", 5)...).FirstErr(); err != nil {
				t.Error(err)
			}
			sent += 5
		}
	})

	var first, second polled
	stopFirst := r.start(patientGroup, kgo.WithHooks(&first))
	testenv.Eventually(t, "the first consumer reads", func() bool { return first.Load() > 0 })
	r.start(patientGroup, kgo.WithHooks(&second))
	testenv.Eventually(t, "the second consumer gets a share", func() bool { return second.Load() > 0 })
	before := first.Load()
	testenv.Eventually(t, "the first keeps a share", func() bool { return first.Load() > before })
	stopFirst()
	endTraffic()
	sending.Wait()

	r.wantViews("shoe", sent)
	if read := first.Load() + second.Load(); read != int64(sent) {
		t.Errorf("the consumers read %d records of %d", read, sent)
	}
	if fenced := r.logged(ledger.ErrFenced.Error()); len(fenced) > 0 {
		t.Errorf("an orderly rebalance fenced a consumer: %s", fenced)
	}
}

func TestRivalsOnTheSamePartitionsCountEachRecordOnce(t *testing.T) {
	r := newRig(t)
	r.start()
	r.start(kgo.ConsumerGroup("rival"))
	sent := 0
	testenv.Eventually(t, "one fences the other", func() bool {
		r.view(0, "shoe", 10)
		sent += 10
		return len(r.logged(ledger.ErrFenced.Error())) > 1
	})
	r.wantViews("shoe", sent)
}

func TestOnlyCommittedTransactionsCount(t *testing.T) {
	r := newRig(t)
	r.start()
	producer := r.client(kgo.TransactionalID("shop"))
	for _, commit := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		product := map[kgo.TransactionEndTry]string{kgo.TryCommit: "kept", kgo.TryAbort: "aborted"}[commit]
		r.must(producer.BeginTransaction())
		r.must(producer.ProduceSync(t.Context(), append(r.views(0, product, 3), r.views(1, product, 2)...)...).FirstErr())
		r.view(0, "between", 1)
		r.must(producer.EndTransaction(t.Context(), commit))
	}
	r.wantViews("kept", 10)
	r.wantViews("between", 4)
	r.wantViews("aborted", 0)
	if letters := r.number(`select count(*) from dead_letters`); letters != 0 {
		t.Errorf("transaction markers left %d dead letters", letters)
	}
}

func TestReadingStopsWhileNothingCanBeBooked(t *testing.T) {
	r := newRig(t)
	var read polled
	r.start(patientGroup, kgo.WithHooks(&read))
	r.awaitEnd()
	_, err := r.pool.Exec(t.Context(), `alter table positions add constraint outage check (false) not valid`)
	r.must(err)

	// The session may hold the batch that fails and one more. Each can run over by one fetch.
	const size, backlog, bound = 256 << 10, 4 * maxBatchBytes, 3 * maxBatchBytes
	value := []byte(`{"eventType":"PRODUCT_VIEWED","productId":"shoe","padding":"` + strings.Repeat("x", size) + `"}`)
	plain := r.client(kgo.ProducerBatchCompression(kgo.NoCompression()))
	for range backlog / size {
		r.must(plain.ProduceSync(t.Context(), &kgo.Record{Topic: r.topic, Value: value}).FirstErr())
	}
	testenv.Eventually(t, "a batch is full", func() bool { return read.Load()*size >= maxBatchBytes })
	for last := int64(0); last != read.Load(); time.Sleep(time.Second) {
		last = read.Load()
	}
	if held := read.Load() * size; held > bound {
		t.Errorf("the consumer took %d MiB that it could not book", held>>20)
	}

	_, err = r.pool.Exec(t.Context(), `alter table positions drop constraint outage`)
	r.must(err)
	r.wantViews("shoe", backlog/size)
}

func TestARestoreIsNoticedOnAQuietTopic(t *testing.T) {
	r := newRig(t)
	dump := filepath.Join(t.TempDir(), "backup")
	run := func(program string, args ...string) {
		if output, err := exec.CommandContext(t.Context(), testenv.Program(t, program), append(args, "--dbname", r.databaseURL)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	r.start()
	r.view(0, "old", 3)
	r.awaitEnd()
	run("pg_dump", "--data-only", "--file", dump)
	r.view(0, "old", 2)
	r.view(1, "new", 4)
	r.awaitEnd()

	// The consumer keeps its connections, and nothing new arrives to be fenced.
	run("psql", "--single-transaction", "--set", "ON_ERROR_STOP=1", "--command", `
		set session_replication_role = replica;
		do $$ declare name text; begin
			for name in select tablename from pg_tables where schemaname = 'public' order by tablename <> 'ledger_head' loop
				execute format('delete from %I', name);
			end loop;
		end $$`, "--file", dump)
	r.wantViews("old", 5)
	r.wantViews("new", 4)
	if len(r.logged("went back")) == 0 {
		t.Error("the consumer did not say that the ledger went back")
	}
}

func TestABatchFromADeletedTopicIsFenced(t *testing.T) {
	r := newRig(t)
	l, err := ledger.Open(t.Context(), r.pool, ledger.Shop{Timezone: "UTC"})
	r.must(err)
	book := func(move ledger.Move) error {
		batch := l.NewBatch(ledger.Kafka)
		batch.Advance(move)
		_, err := l.Book(t.Context(), batch)
		return err
	}
	r.must(book(ledger.Move{To: ledger.Position{Stream: r.topic, Next: 7, StreamID: "new"}}))
	if err := book(partitions.MoveFrom(ledger.Position{Stream: r.topic, Next: 7, StreamID: "old"})); !errors.Is(err, ledger.ErrFenced) {
		t.Errorf("the same offset of the old topic: %v, want ErrFenced", err)
	}
}
