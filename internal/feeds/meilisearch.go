package feeds

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// meilisearch sets a field of the documents whose primary key is a product's id.
//
// Its update creates the documents that are missing, unless it is new enough for skipCreation. So each document is looked up
// first, and if the shop deletes any between that and the update, what the update has created is deleted again.
type meilisearch struct {
	server
	lease      *lease
	path       string // of the index
	primaryKey string
	// feedFields are those that any feed sets in an index of this name.
	feedFields   map[string]bool
	skipCreation bool
	scanned      *scan
}

type meilisearchIndex struct{ PrimaryKey, CreatedAt string }

// openMeilisearch tells indexes apart by when they were created, which moves with the documents in a swap.
func openMeilisearch(ctx context.Context, l *lease, secret string) (_ destination, indexID string, err error) {
	m := &meilisearch{lease: l, path: "/indexes/" + l.Index, feedFields: map[string]bool{}, server: server{l.URL, secret, func(r *http.Request) {
		if secret != "" {
			r.Header.Set("Authorization", "Bearer "+secret)
		}
	}}}
	var (
		index   meilisearchIndex
		version struct{ PkgVersion string }
	)
	// The index and its key may be waiting in the queue.
	if _, err := m.awaitTasks(ctx); err != nil {
		return nil, "", err
	}
	if err := m.get(ctx, m.path, &index); err != nil {
		return nil, "", err
	}
	if index.PrimaryKey == l.Field || strings.Contains(index.PrimaryKey, ".") {
		return nil, "", fmt.Errorf("the index's primary key, %s, must be neither nested nor the feed's field", index.PrimaryKey)
	}
	if err := m.get(ctx, "/version", &version); err != nil {
		return nil, "", err
	}
	var major, minor int
	_, _ = fmt.Sscanf(version.PkgVersion, "%d.%d", &major, &minor) // any other form counts as old, which is safe
	m.primaryKey, m.skipCreation = index.PrimaryKey, major > 1 || minor >= 31 && major == 1
	feeds, err := Store{l.pool}.List(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, f := range feeds {
		if f.Index == l.Index {
			m.feedFields[f.Field] = true
		}
	}
	// An index has no primary key until its first document, and is a new one to the feed then.
	return m, index.CreatedAt + " " + index.PrimaryKey, m.deleteCreated(ctx)
}

// batchSize is large because each task has a cost that grows with the index.
func (*meilisearch) batchSize() int { return 120_000 }

func (m *meilisearch) send(ctx context.Context, batch []productValue) (got receipt, err error) {
	before, err := m.lastRemoval(ctx)
	if err != nil {
		return got, err
	}
	if _, err := m.awaitTasks(ctx); err != nil {
		return got, err
	}
	ids := make([]string, len(batch))
	for i, v := range batch {
		ids[i] = v.id
	}
	documents, err := m.lookUp(ctx, ids, before)
	if err != nil {
		return got, err
	}

	var updates []byte // each follows a comma
	primaryKey := asJSON(m.primaryKey)
	maybeCreated := &m.lease.state.MaybeCreated
	earlier := len(*maybeCreated)
	for i, d := range documents {
		id, value := ids[i], m.lease.jsonValue(batch[i].value)
		if number, _ := value.Float64(); !d.exists {
			got.absent++
		} else if !d.has(number) {
			if !d.bare {
				*maybeCreated = append(*maybeCreated, id)
			}
			if !d.numericKey {
				id = strconv.Quote(id)
			}
			updates = fmt.Appendf(updates, `,{%s:%s,%q:%s}`, primaryKey, id, m.lease.Field, value)
		}
	}
	if len(updates) == 0 {
		return got, nil
	}
	// Their ids are stored first, so that the next sync looks at them if this one dies.
	if err := m.lease.save(ctx); err != nil {
		return got, err
	}
	if err := m.update(ctx, fmt.Appendf(nil, "[%s]", updates[1:])); err != nil {
		return got, err
	}
	after, err := m.lastRemoval(ctx)
	if err != nil {
		return got, err
	}
	if after != before {
		return got, m.deleteCreated(ctx)
	}
	*maybeCreated = (*maybeCreated)[:earlier]
	return got, nil
}

func (m *meilisearch) update(ctx context.Context, documents []byte) error {
	path := m.path + "/documents"
	if m.skipCreation {
		path += "?skipCreation=true"
	}
	uid, err := m.enqueue(ctx, http.MethodPut, path, documents)
	if err != nil {
		return err
	}
	ended, err := m.awaitTask(ctx, uid)
	if err != nil {
		return err
	}
	return ended.failure()
}
