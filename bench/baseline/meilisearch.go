package baseline

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/testenv/searchindex"
)

// Meilisearch has the index "products", which sorts by the field "popularity".
type Meilisearch struct{ *searchindex.Server }

// StartMeilisearch starts one with its data in dir.
func StartMeilisearch(ctx context.Context, dir string) (Meilisearch, error) {
	server, err := searchindex.Meilisearch(ctx, dir, "")
	if err != nil {
		return Meilisearch{}, err
	}
	m := Meilisearch{server}
	return m, m.ask(ctx, http.MethodPatch, "/indexes/products/settings", `{"sortableAttributes":["popularity"]}`, new(any))
}

func (m Meilisearch) ask(ctx context.Context, method, path, body string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, method, m.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

// Load is its own bulk loading of the products from 1 to count.
func (m Meilisearch) Load(ctx context.Context, count int) (time.Duration, error) {
	return m.inBulk(ctx, http.MethodPost, count, `{"id":"%d","name":"Waterproof trail shoe no. %[1]d","popularity":%d}`)
}

// Update is its own bulk loading of that one field into documents that it has, which is the least that a feed asks of it.
func (m Meilisearch) Update(ctx context.Context, count int) (time.Duration, error) {
	return m.inBulk(ctx, http.MethodPut, count, `{"id":"%d","popularity":%d}`)
}

// inBulk queues all batches at once, for Meilisearch to merge as it likes. A document is formatted from its id and a value.
func (m Meilisearch) inBulk(ctx context.Context, method string, count int, document string) (time.Duration, error) {
	const batchSize = 250_000
	return rig.Time(func() error {
		var task struct {
			TaskUID int
			Status  string
		}
		for first := 1; first <= count; first += batchSize {
			var documents []string
			for n := first; n < first+batchSize && n <= count; n++ {
				documents = append(documents, fmt.Sprintf(document, n, n%100))
			}
			if err := m.ask(ctx, method, "/indexes/products/documents", "["+strings.Join(documents, ",")+"]", &task); err != nil {
				return err
			}
		}
		for task.Status == "enqueued" || task.Status == "processing" {
			if err := ops.Sleep(ctx, 20*time.Millisecond); err != nil {
				return err
			}
			if err := m.ask(ctx, http.MethodGet, fmt.Sprint("/tasks/", task.TaskUID), "", &task); err != nil {
				return err
			}
		}
		if task.Status != "succeeded" {
			return fmt.Errorf("loading Meilisearch has %s", task.Status)
		}
		return nil
	})
}

// Top returns the ids of the most popular documents, up to 1,000.
func (m Meilisearch) Top(ctx context.Context, count int) (ids []string, err error) {
	var answer struct{ Hits []struct{ ID string } }
	err = m.ask(ctx, http.MethodPost, "/indexes/products/search", fmt.Sprintf(`{"sort":["popularity:desc"],"limit":%d}`, count), &answer)
	for _, hit := range answer.Hits {
		ids = append(ids, hit.ID)
	}
	return ids, err
}
