package live

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// rig is a ledger and one day's live board.
type rig struct {
	*testing.T
	pool   *pgxpool.Pool
	ledger *ledger.Ledger
	store  *Store
	now    time.Time
	board  ranking.Timeframe
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, store: New(testenv.Redis(t), testenv.Namespace(t)), now: time.Now()}
	var err error
	r.pool, err = postgres.Open(t.Context(), testenv.Postgres(t))
	r.must(err)
	t.Cleanup(r.pool.Close)
	_, err = postgres.Migrate(t.Context(), r.pool)
	r.must(err)
	r.ledger, err = ledger.Open(t.Context(), r.pool, ledger.Shop{Timezone: "UTC"})
	r.must(err)
	r.board = ranking.Daily.At(r.ledger.Calendar, r.now)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) projector() Projector { return Projector{mirror.New(r.ledger, mirror.Overall), r.store} }

func (r *rig) view(products ...string) {
	r.Helper()
	batch := r.ledger.NewBatch(ledger.Kafka)
	for _, id := range products {
		batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, ProductID: id, At: r.now})
	}
	_, err := r.ledger.Book(r.Context(), batch)
	r.must(err)
}

// project waits for a board that looks busy to be given up.
func (r *rig) project() (written int) {
	r.Helper()
	var err error
	testenv.Eventually(r, "the board is free", func() bool {
		written, err = r.projector().Project(r.Context(), r.board)
		return !errors.Is(err, ErrBusy)
	})
	r.must(err)
	return written
}

func (r *rig) wantBoard(want ...string) {
	r.Helper()
	entries, _, err := r.store.Top(r.Context(), r.board, 0)
	r.must(err)
	var got []string
	for _, e := range entries {
		got = append(got, e.ID+" "+ranking.Show(e.Value))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("board (-want +got):\n%s", diff)
	}
}

func (r *rig) wantUnread() {
	r.Helper()
	_, _, topErr := r.store.Top(r.Context(), r.board, 10)
	_, _, ranksErr := r.store.Ranks(r.Context(), r.board, []mirror.Entry{{Product: 1, ID: "a"}})
	if !errors.Is(topErr, ErrNotReady) || !errors.Is(ranksErr, ErrNotReady) {
		r.Errorf("Top: %v, Ranks: %v; want ErrNotReady", topErr, ranksErr)
	}
}

func TestOnlyChangesAreWrittenAndTiesKeepTheirOrder(t *testing.T) {
	r := newRig(t)
	r.view("100", "9", "10", "2")
	r.project()
	r.view("10")
	if written := r.project(); written != 1 {
		t.Errorf("wrote %d products for one view", written)
	}
	r.wantBoard("10 0.2", "2 0.1", "9 0.1", "100 0.1")
}

func TestAFrozenProjectorCannotOverwriteNewerScores(t *testing.T) {
	r := newRig(t)
	r.view("a")
	frozen := r.projector()
	at, err := r.store.cursor(t.Context(), r.board)
	r.must(err)
	state, err := frozen.Mirror.Sync(t.Context())
	r.must(err)

	r.view("a", "b")
	r.project()
	if _, err := frozen.project(t.Context(), state, at); !errors.Is(err, ErrBusy) {
		t.Errorf("the woken projector got %v, want ErrBusy", err)
	}
	r.wantBoard("a 0.2", "b 0.1")
}

func TestABoardThatLostAKeyIsNotReadUntilItIsFilledAgain(t *testing.T) {
	for i, name := range []string{"scores", "cursor"} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.view("a", "b")
			r.project()
			r.must(r.store.redis.Del(t.Context(), r.store.keys(r.board)[i]).Err())
			r.wantUnread()
			r.view("b")
			r.project()
			r.wantBoard("b 0.2", "a 0.1")
		})
	}
}

// dieAfterOneWrite lets one write through, as if its process were then killed.
type dieAfterOneWrite struct {
	redis.UniversalClient
	wrote bool
}

var errDied = errors.New("the process died")

func (d *dieAfterOneWrite) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	if sha == writeScript.Hash() {
		if d.wrote {
			return redis.NewCmdResult(nil, errDied)
		}
		d.wrote = true
	}
	return d.UniversalClient.EvalSha(ctx, sha, keys, args...)
}

func TestAHalfWrittenBoardIsNotReadAndIsTakenOver(t *testing.T) {
	r := newRig(t)
	var ids, want []string
	for i := range chunkSize + 1 {
		ids, want = append(ids, fmt.Sprint(i)), append(want, fmt.Sprint(i, " 0.2"))
	}
	r.view(ids...)
	r.project()
	r.view(ids...)
	dying := r.projector()
	dying.Store = &Store{&dieAfterOneWrite{UniversalClient: r.store.redis}, r.store.prefix}
	if _, err := dying.Project(t.Context(), r.board); !errors.Is(err, errDied) {
		t.Fatalf("got %v, want a death between two writes", err)
	}
	r.wantUnread()
	r.project()
	r.wantBoard(want...)
}

func TestABoardFromAnotherHistoryIsReplaced(t *testing.T) {
	r := newRig(t)
	r.view("a")
	state, err := r.projector().Mirror.Sync(t.Context())
	r.must(err)
	ghost := mirror.Entry{Product: 7, ID: "ghost", Value: ranking.Wide(5)}
	r.must(r.store.write(t.Context(), cursor{board: r.board}, 0, state.Version+1000, []mirror.Entry{ghost}))
	r.project()
	r.wantBoard("a 0.1")
}
