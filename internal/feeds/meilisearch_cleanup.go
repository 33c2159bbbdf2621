package feeds

import (
	"context"
	"fmt"
	"net/http"
)

// removalMark changes whenever documents may have left the index: by a deletion, or with a swap.
type removalMark struct {
	index meilisearchIndex
	task  int64
}

func (m *meilisearch) lastRemoval(ctx context.Context) (r removalMark, err error) {
	if r.task, err = m.newestTask(ctx, "&types=documentDeletion,indexDeletion"); err != nil {
		return r, err
	}
	err = m.get(ctx, m.path, &r.index)
	return r, err
}

// deleteCreated deletes the documents that an update has created. The shop may be adding those very documents again,
// so it does that only while the index has nothing else to do. On a busy index, they are left for the next sync.
func (m *meilisearch) deleteCreated(ctx context.Context) error {
	maybeCreated := &m.lease.state.MaybeCreated
	for tries := 0; len(*maybeCreated) > 0 && tries < 5; tries++ {
		last, err := m.awaitTasks(ctx)
		if err != nil {
			return err
		}
		documents, err := m.fetch(ctx, *maybeCreated)
		if err != nil {
			return err
		}
		var created []string
		for i, d := range documents {
			if d.bare && d.hasValue {
				created = append(created, (*maybeCreated)[i])
			}
		}
		if *maybeCreated = created; len(created) > 0 {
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
