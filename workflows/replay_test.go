package workflows_test

import (
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/testenv"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/worker"
	"github.com/shelfrank/shelfrank/workflows"
)

var record = flag.Bool("record", false, "record the histories in testdata again")

// A change that fails here would break the runs that are under way during an upgrade. Guard it with workflow.GetVersion.
func TestRecordedHistoriesReplay(t *testing.T) {
	for _, name := range []string{"weekly", "weekly-cancelled", "monthly", "publish", "carry-over", "refresh", "fold-lists", "retention", "sync-feed"} {
		text, err := os.ReadFile(filepath.Join("testdata", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		history, err := client.HistoryFromJSON(strings.NewReader(string(text)), client.HistoryJSONOptions{})
		if err != nil {
			t.Fatal(err)
		}
		started := history.Events[0].GetWorkflowExecutionStartedEventAttributes()
		replayer := sdkworker.NewWorkflowReplayer()
		worker.RegisterWorkflows(replayer)
		err = replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history,
			sdkworker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: started.GetWorkflowId(), RunID: started.GetOriginalExecutionRunId()}})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRecordHistories(t *testing.T) {
	if !*record {
		t.Skip("run with -record to record the histories again")
	}
	s := newShop(t)
	s.bookManyProducts()
	save := func(name string, run client.WorkflowRun) {
		s.summary(run)
		s.saveHistory(name, run.GetID())
	}
	weekly := s.start(workflows.WeeklyRankingType, on(april15))
	save("weekly", weekly)
	s.saveHistory("publish", weekly.GetID()+"-publish")

	held, cancelled := s.hold("StageBoard"), s.start(workflows.WeeklyRankingType)
	<-held.reached
	s.Must(s.temporal.CancelWorkflow(t.Context(), cancelled.GetID(), ""))
	if cancelled.Get(t.Context(), nil) == nil {
		t.Fatal("the run was not cancelled")
	}
	s.saveHistory("weekly-cancelled", cancelled.GetID())

	save("monthly", s.start(workflows.MonthlyRankingType, on(april15)))

	for day := april15 - 70; day < april15; day += 7 {
		s.Book(ts.View("A", s.Noon(day)))
	}
	save("refresh", s.start(workflows.RefreshRankingsType))
	save("carry-over", s.start(workflows.CarryOverType))
	save("fold-lists", s.start(workflows.FoldListsType))
	save("retention", s.start(workflows.RetentionType))

	s.activities.Kafka.Brokers = testenv.Kafka(t, kfake.SeedTopics(1, "values"))
	s.Must(feeds.Store{Pool: s.Pool}.Add(t.Context(), feeds.Feed{Name: "values", List: "popular", To: feeds.Kafka, Topic: "values"}))
	s.poll(workflows.FeedQueue(s.Names().TaskQueue()))
	save("sync-feed", s.start(workflows.SyncFeedType, workflows.FeedInput{Feed: "values"}))
}

// saveHistory leaves out the host's name, which is in identities and in the names of sticky queues.
func (s *shop) saveHistory(name, workflowID string) {
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(s.history(workflowID))
	s.Must(err)
	text = regexp.MustCompile(`"\d+@[^"]*"`).ReplaceAll(text, []byte(`"worker"`))
	text = regexp.MustCompile(`"name": ?"[^"]*:[0-9a-f-]{36}"`).ReplaceAll(text, []byte(`"name":"sticky"`))
	text = regexp.MustCompile(`\{"eventId"`).ReplaceAll(text, []byte("\n$0"))
	s.Must(os.WriteFile(filepath.Join("testdata", name+".json"), append(text, '\n'), 0o600))
}
