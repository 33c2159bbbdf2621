//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// row is a line of a board, wherever it was read.
type row struct {
	Rank      int
	ProductID string
	Score     json.Number // empty if it only fills a list
}

func (r row) score() *big.Rat {
	score, _ := new(big.Rat).SetString(string(r.Score))
	return score
}

type page struct {
	StaleSeconds int
	HalfLifeDays float64
	Content      []row
	header       http.Header
}

// get fails for any status but 200.
func get(ctx context.Context, url, key string) ([]byte, http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, nil, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answers %s: %s", url, response.Status, body)
	}
	return body, response.Header, err
}

func readPage(ctx context.Context, api, path, key string) (page, error) {
	return readPageAt(ctx, api+"/api/v1/rankings"+path, key)
}

func readPageAt(ctx context.Context, url, key string) (page, error) {
	var envelope struct{ Data page }
	body, header, err := get(ctx, url, key)
	if err == nil {
		err = json.Unmarshal(body, &envelope)
	}
	envelope.Data.header = header
	return envelope.Data, err
}

func (s *shop) readLive(ctx context.Context, board ranking.Timeframe, depth int) (rows []row, err error) {
	entries, _, err := s.live.Top(ctx, board, depth)
	for i, e := range entries {
		rows = append(rows, row{i + 1, e.ID, json.Number(ranking.Show(e.Value))})
	}
	return rows, err
}

func (s *shop) readPublished(ctx context.Context, edition ranking.Edition) ([]row, error) {
	from, name := `mv_product_rank_weekly where base_date = $1::text::date`, edition.Last.String()
	if edition.Period == ranking.Monthly {
		from, name = `mv_product_rank_monthly where year_month = $1`, edition.Last.Time().Format("2006-01")
	}
	rows, _ := s.pool.Query(ctx, `select rank_no, product_id, score::text from `+from+` order by rank_no`, name)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[row])
}

// whole says why rows cannot be the top of a board at one version of the ledger.
func whole(rows []row, twinsLead bool) error {
	seen := map[string]bool{}
	for i, r := range rows {
		if r.Rank != i+1 || seen[r.ProductID] || i > 0 && r.score().Cmp(rows[i-1].score()) > 0 {
			return fmt.Errorf("line %d is out of place: %v", i+1, r)
		}
		seen[r.ProductID] = true
	}
	place := func(id string) int { return slices.IndexFunc(rows, func(r row) bool { return r.ProductID == id }) }
	first, second := place(firstTwin), place(secondTwin)
	switch {
	case first < 0 && second < 0 && !twinsLead:
	case first < 0 || second < 0:
		return fmt.Errorf("the twins are at ranks %d and %d of %d", first+1, second+1, len(rows))
	case rows[first].Score != rows[second].Score:
		return fmt.Errorf("the twins differ: %v and %v", rows[first], rows[second])
	}
	return nil
}

const halfBoard = "half a board"

// readers poll every place that serves a board, and count the boards that they get. The traffic must be open.
// A source may be down; what it does answer must be whole.
func (s *shop) readers(read *atomic.Int64) (readers []func(context.Context)) {
	poll := func(source string, pause time.Duration, twinsLead bool, fetch func(context.Context) ([]row, error)) {
		readers = append(readers, func(ctx context.Context) {
			for ops.Sleep(ctx, pause) == nil {
				if rows, err := fetch(ctx); err == nil {
					read.Add(1)
					if err := whole(rows, twinsLead); err != nil {
						s.find("%s from %s at %s: %v", halfBoard, source, time.Now().Format(time.TimeOnly), err)
					}
				}
			}
		})
	}
	today := s.calendar.Day(time.Now())
	for i, api := range s.apiURLs {
		// A key changes how a live board is read. A new hour's board, or a week never built, is rightly empty.
		key := []string{"", s.AdminKey}[i%2]
		for path, twinsLead := range map[string]bool{
			"?size=100": true, "?size=100&segment=market:de": true, "/hourly?size=100": false, "?size=100&period=weekly": false, "?size=100&period=monthly": false,
		} {
			poll(api+path, 100*time.Millisecond, twinsLead, func(ctx context.Context) ([]row, error) {
				got, err := readPage(ctx, api, path, key)
				return got.Content, err
			})
		}
		list := api + "/api/v1/lists/best-sellers?size=100&fill=false"
		poll(list, 100*time.Millisecond, true, func(ctx context.Context) ([]row, error) {
			got, err := readPageAt(ctx, list, key)
			return got.Content, err
		})
	}
	poll("Redis", 10*time.Millisecond, false, func(ctx context.Context) ([]row, error) { return s.readLive(ctx, ranking.Daily.On(today), depth) })
	poll("the weekly view", 200*time.Millisecond, false, func(ctx context.Context) ([]row, error) {
		return s.readPublished(ctx, ranking.Weekly.Edition(today))
	})
	return readers
}
