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
	turn       *turn
	path       string // of the index
	primaryKey string
	// feedFields are those that any feed sets. A document with no other field is bare.
	feedFields   map[string]bool
	skipCreation bool
	scanned      *scan
}

type meilisearchIndex struct{ PrimaryKey, CreatedAt string }

// openMeilisearch also returns when the index was created, which goes with its documents in a swap.
func openMeilisearch(ctx context.Context, t *turn, secret string) (_ destination, createdAt string, err error) {
	m := &meilisearch{turn: t, path: "/indexes/" + t.Index, feedFields: map[string]bool{}, server: server{t.URL, secret, func(r *http.Request) {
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
	if index.PrimaryKey == t.Field || strings.Contains(index.PrimaryKey, ".") {
		return nil, "", fmt.Errorf("the index's primary key, %s, must be neither nested nor the feed's field", index.PrimaryKey)
	}
	if err := m.get(ctx, "/version", &version); err != nil {
		return nil, "", err
	}
	var major, minor int
	_, _ = fmt.Sscanf(version.PkgVersion, "%d.%d", &major, &minor) // any other spelling counts as old, which is safe
	m.primaryKey, m.skipCreation = index.PrimaryKey, major > 1 || minor >= 31 && major == 1
	feeds, err := Store{t.pool}.List(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, f := range feeds {
		m.feedFields[f.Field] = f.Index == t.Index || m.feedFields[f.Field]
	}
	// An index has no primary key until its first document, and is a new one to the feed then.
	return m, index.CreatedAt + " " + index.PrimaryKey, m.deleteCreated(ctx)
}

// batchSize is large because each task has a cost that grows with the index.
func (*meilisearch) batchSize() int { return 50_000 }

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

	var updates []string
	suspects := &m.turn.state.Suspects
	earlier := len(*suspects)
	for i, d := range documents {
		id, value := ids[i], m.turn.spell(batch[i].value)
		if number, _ := value.Float64(); !d.exists {
			got.absent++
		} else if !d.hasValue || d.value != number {
			if !d.bare {
				*suspects = append(*suspects, id)
			}
			if !d.numericKey {
				id = strconv.Quote(id)
			}
			updates = append(updates, fmt.Sprintf(`{%s:%s,%q:%s}`, asJSON(m.primaryKey), id, m.turn.Field, value))
		}
	}
	if len(updates) == 0 {
		return got, nil
	}
	// The suspects are stored first, so that the next sync looks at them if this one dies.
	if err := m.turn.save(ctx); err != nil {
		return got, err
	}
	if err := m.update(ctx, updates); err != nil {
		return got, err
	}
	after, err := m.lastRemoval(ctx)
	if err != nil {
		return got, err
	}
	if after != before {
		return got, m.deleteCreated(ctx)
	}
	*suspects = (*suspects)[:earlier]
	return got, nil
}

func (m *meilisearch) update(ctx context.Context, documents []string) error {
	path := m.path + "/documents"
	if m.skipCreation {
		path += "?skipCreation=true"
	}
	uid, err := m.enqueue(ctx, http.MethodPut, path, []byte("["+strings.Join(documents, ",")+"]"))
	if err != nil {
		return err
	}
	ended, err := m.awaitTask(ctx, uid)
	if err != nil {
		return err
	}
	return ended.failure()
}

// removal changes whenever documents may have left the index: by a deletion, or with a swap.
type removal struct {
	index meilisearchIndex
	task  int64
}

func (m *meilisearch) lastRemoval(ctx context.Context) (r removal, err error) {
	if r.task, err = m.newestTask(ctx, "&types=documentDeletion,indexDeletion"); err != nil {
		return r, err
	}
	err = m.get(ctx, m.path, &r.index)
	return r, err
}

// deleteCreated deletes the suspects that have become bare. The shop may be adding those very documents again, so
// it does that only while the index has nothing else to do. On a busy index, they stay suspects for the next sync.
func (m *meilisearch) deleteCreated(ctx context.Context) error {
	suspects := &m.turn.state.Suspects
	for tries := 0; len(*suspects) > 0 && tries < 5; tries++ {
		last, err := m.awaitTasks(ctx)
		if err != nil {
			return err
		}
		documents, err := m.fetch(ctx, *suspects)
		if err != nil {
			return err
		}
		var created []string
		for i, d := range documents {
			if d.bare && d.hasValue {
				created = append(created, (*suspects)[i])
			}
		}
		if *suspects = created; len(created) > 0 {
			if err := m.deleteUnlessWritten(ctx, created, last); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteUnlessWritten deletes documents if the index has had no task after last. Meilisearch has no conditional
// write, so a deletion that turns out to be queued behind an addition is cancelled.
func (m *meilisearch) deleteUnlessWritten(ctx context.Context, ids []string, last int64) error {
	if newest, err := m.newestTask(ctx, ""); err != nil || newest != last {
		return err
	}
	uid, err := m.enqueue(ctx, http.MethodPost, m.path+"/documents/delete-batch", asJSON(ids))
	if err != nil {
		return err
	}
	addition, err := m.newestTask(ctx, fmt.Sprint("&types=documentAdditionOrUpdate&from=", uid))
	if err == nil && addition > last {
		_, err = m.enqueue(ctx, http.MethodPost, fmt.Sprint("/tasks/cancel?uids=", uid), nil)
	}
	if err != nil {
		return err
	}
	switch ended, err := m.awaitTask(ctx, uid); {
	case err != nil || ended.Status == "canceled":
		return err
	case addition > last && ended.failure() == nil:
		return fmt.Errorf("task %d deleted %d documents that the feed had created, such as %s, right after task %d added documents: if it added those, add them again",
			uid, len(ids), ids[0], addition)
	default:
		return ended.failure()
	}
}
