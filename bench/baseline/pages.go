package baseline

import (
	"context"
	"iter"
	"net/http"
	"strconv"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/internal/event"
)

// FixedBytes answers every request with one body. No page can be served faster through net/http.
func FixedBytes(body []byte) http.Handler {
	contentType, length := []string{"application/json"}, []string{strconv.Itoa(len(body))}
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"], w.Header()["Content-Length"] = contentType, length
		_, _ = w.Write(body) // wrk counts what fails
	})
}

// Lookups makes each top-20 page from one round trip to Redis and one prepared query. It has no limiter.
type Lookups struct{ store *rig.Store }

// NewLookups stores a seeded catalog and a board.
func NewLookups(ctx context.Context, store *rig.Store, catalog iter.Seq[event.Event], scores board.Tally) (Lookups, error) {
	l := Lookups{store}
	var products [][]any
	for e := range catalog {
		products = append(products, []any{e.ProductID, e.Changes[0].Text, e.Changes[1].Text, e.Changes[2].Text, e.Changes[3].Text})
	}
	if _, err := store.Pool.Exec(ctx, `create table products (id text collate "C" primary key, name text, brand text, price text, image text)`); err != nil {
		return l, err
	}
	if _, err := store.Pool.CopyFrom(ctx, pgx.Identifier{"products"}, []string{"id", "name", "brand", "price", "image"}, pgx.CopyFromRows(products)); err != nil {
		return l, err
	}
	if _, err := store.Pool.Exec(ctx, `vacuum analyze products`); err != nil {
		return l, err
	}
	var members []redis.Z
	for id, points := range scores {
		members = append(members, redis.Z{Score: float64(points), Member: id})
	}
	return l, store.Redis.ZAdd(ctx, boardKey(store, 0), members...).Err()
}

type item struct {
	board.Line
	Rank  int    `json:"rank"`
	Name  string `json:"productName"`
	Brand string `json:"brandName"`
	Price string `json:"price"`
	Image string `json:"imageUrl"`
}

type page struct {
	Total   int64  `json:"totalElements"`
	Content []item `json:"content"`
}

func (l Lookups) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	top, err := l.page(context.WithoutCancel(r.Context())) // watching for a cancel costs pgx a goroutine
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	body, _ := json.Marshal(map[string]page{"data": top}) // it holds only text and numbers
	FixedBytes(body).ServeHTTP(w, r)
}

func (l Lookups) page(ctx context.Context) (page, error) {
	pipe, key := l.store.Redis.Pipeline(), boardKey(l.store, 0)
	members, total := pipe.ZRevRangeWithScores(ctx, key, 0, 19), pipe.ZCard(ctx, key)
	if _, err := pipe.Exec(ctx); err != nil {
		return page{}, err
	}
	ids, items, places := make([]string, len(members.Val())), make([]item, len(members.Val())), make(map[string]int, 20)
	for i, m := range members.Val() {
		ids[i], _ = m.Member.(string)
		places[ids[i]] = i
	}
	var found item
	rows, _ := l.store.Pool.Query(ctx, `select id, name, brand, price, image from products where id = any($1)`, ids)
	_, err := pgx.ForEachRow(rows, []any{&found.ProductID, &found.Name, &found.Brand, &found.Price, &found.Image}, func() error {
		place := places[found.ProductID]
		found.Rank, found.Line = place+1, board.NewLine(found.ProductID, int64(members.Val()[place].Score))
		items[place] = found
		return nil
	})
	return page{total.Val(), items}, err
}
