package users_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/api/users"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEraseRemovesOneUserFromEveryStore(t *testing.T) {
	ctx := t.Context()
	pool := must(postgres.Open(ctx, testenv.Postgres(t)))
	t.Cleanup(pool.Close)
	must(postgres.Migrate(ctx, pool))
	api := users.API{
		Ledger: must(ledger.Open(ctx, pool, ledger.Shop{Timezone: "UTC"})),
		Rooms:  waitroom.New(pool, testenv.Redis(t), testenv.Namespace(t)+":"),
	}
	room := waitroom.DefaultSettings()
	room.Capacity = 1
	must(api.Rooms.Put(ctx, "drop", room))
	batch := api.Ledger.NewBatch(ledger.Kafka)
	for _, user := range []string{"7", "77"} {
		batch.Add(&event.Event{Type: event.Liked, Kind: event.IsLike, ProductID: "a", UserID: user, At: time.Now()})
		batch.Reject(ledger.DeadLetter{Payload: []byte(`{"userId":` + user + `}`)})
		must(api.Rooms.Join(ctx, "drop", user))
	}
	must(api.Ledger.Book(ctx, batch))

	endpoint := api.Routes()[0]
	if endpoint.Scope != route.Admin {
		t.Errorf("erasing needs the scope %s", endpoint.Scope)
	}
	for _, step := range []struct{ user, query, want string }{
		{"7", "dryrun=true", "BAD_REQUEST"},
		{strings.Repeat("7", 129), "", "BAD_REQUEST"},
		{"7", "dryRun=true", `{"likes":1,"deadLetters":1,"tickets":1,"dryRun":true}`},
		{"7", "", `{"likes":1,"deadLetters":1,"tickets":1,"dryRun":false}`},
		{"7", "", `{"likes":0,"deadLetters":0,"tickets":0,"dryRun":false}`},
		{"77", "", `{"likes":1,"deadLetters":1,"tickets":1,"dryRun":false}`},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodDelete, "/?"+step.query, nil)
		r.SetPathValue("id", step.user)
		if err := endpoint.Handle(w, r); err != nil {
			reply.Fail(w, r, err)
		}
		if !strings.Contains(w.Body.String(), step.want) {
			t.Errorf("%+v: got %s", step, w.Body)
		}
	}
}
