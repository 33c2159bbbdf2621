package feeds

import (
	"context"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// task is a write to Meilisearch. It is answered at once and applied later, in the order of its index's tasks.
type task struct {
	UID    int64
	Status string
	Error  struct{ Message string }
}

const noTask = -1

func (t task) failure() error {
	if t.Status == "succeeded" {
		return nil
	}
	return fmt.Errorf("the destination's task %d has ended as %s: %.300s", t.UID, t.Status, t.Error.Message)
}

func (m *meilisearch) enqueue(ctx context.Context, method, path string, body []byte) (uid int64, err error) {
	answer := struct{ TaskUID int64 }{noTask}
	err = m.call(ctx, method, path, body, &answer)
	return answer.TaskUID, err
}

// newestTask returns the last of the index's tasks that pass a filter, or noTask.
func (m *meilisearch) newestTask(ctx context.Context, filter string) (uid int64, err error) {
	var answer struct{ Results []task }
	if err := m.get(ctx, "/tasks?limit=1&indexUids="+m.lease.Index+filter, &answer); err != nil || len(answer.Results) == 0 {
		return noTask, err
	}
	return answer.Results[0].UID, nil
}

// awaitTasks waits for the tasks that the index has now, and returns the last of them.
func (m *meilisearch) awaitTasks(ctx context.Context) (last int64, err error) {
	if last, err = m.newestTask(ctx, ""); last != noTask {
		_, err = m.awaitTask(ctx, last)
	}
	return last, err
}

func (m *meilisearch) awaitTask(ctx context.Context, uid int64) (t task, err error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := m.get(ctx, fmt.Sprint("/tasks/", uid), &t); err != nil {
			return t, err
		}
		if t.Status != "enqueued" && t.Status != "processing" {
			ops.Progress(ctx)
			return t, nil
		}
		if err := ops.Sleep(ctx, pause); err != nil {
			return t, fmt.Errorf("the destination's task %d is still %s: %w", uid, t.Status, err)
		}
	}
}
