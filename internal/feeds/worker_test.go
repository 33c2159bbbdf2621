package feeds_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/worker"
	"github.com/shelfrank/shelfrank/workflows"
)

func TestSlowFeedsHoldUpNoOtherFeedAndNoBuild(t *testing.T) {
	t.Parallel()
	s, healthy, release := newShop(t), newReceiver(t), make(chan struct{})
	var waiting atomic.Int32
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { waiting.Add(1); <-release }))
	t.Cleanup(slow.Close)
	defer close(release)
	names := numbered(5) // more than a worker has room for steps of builds
	for _, name := range names {
		s.add(feeds.Feed{Name: name, To: feeds.Webhook, URL: slow.URL, SecretEnv: "HOOK_SECRET", EverySeconds: 1})
	}
	s.add(feeds.Feed{To: feeds.Webhook, URL: healthy.URL, SecretEnv: "HOOK_SECRET"})
	s.deleteSchedulesAtEnd(append(names, "feed")...)
	s.sell(2, "A")
	temporal := s.StartWorker()
	testenv.Eventually(t, "the worker has scheduled the slow feeds", func() bool { return int(waiting.Load()) == len(names) })

	outcome, err := schedules.SyncFeedNow(t.Context(), temporal, s.Names(), "feed", false)
	s.Must(err)
	s.Expect("the healthy feed", outcome.Summary, "Messages sent: 1")
	_, err = schedules.RefreshNow(t.Context(), temporal, s.Names(), "a test")
	s.Must(err)
	s.Expect("the feeds that have ended a sync", s.SQL(`select name from feeds where synced_at is not null or error is not null`), "feed")
}

func TestAScheduleWithoutItsFeedDeletesItself(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.deleteSchedulesAtEnd("gone")
	temporal := s.StartWorker()
	keeper := schedules.Keeper{Temporal: temporal, Namespace: s.Names(), Calendar: s.Ledger.Calendar}
	s.Must(keeper.Replace(t.Context(), schedules.OfFeed("gone", feeds.Feed{EverySeconds: 1}.Every())))
	testenv.Eventually(t, "the schedule is gone", func() bool {
		_, err := temporal.ScheduleClient().GetHandle(t.Context(), s.Names().Name("feed-gone")).Describe(t.Context())
		return err != nil && strings.Contains(err.Error(), "not found")
	})
	_, err := schedules.SyncFeedNow(t.Context(), temporal, s.Names(), "gone", false)
	s.expectError("a run by hand", err, `no such feed: "gone"`)
}

func TestARunThatGivesUpRecordsWhy(t *testing.T) {
	s, r, _ := feedWebhook(t)
	s.deleteSchedulesAtEnd("feed")
	r.answer(http.StatusBadGateway, http.StatusBadGateway)
	run, err := s.StartWorker().ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: s.Names().TaskQueue()},
		workflows.SyncFeedType, workflows.FeedInput{Feed: "feed", Full: true, Attempts: 1})
	s.Must(err)
	s.expectError("the run", run.Get(t.Context(), nil), "502")
	s.Expect("its record", s.SQL(`select error from runs where id = $1`, run.GetRunID()), "the destination answered 502 Bad Gateway")
}

func TestAWorkerMendsTheScheduleOfAFeedThatWasAddedAgain(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.deleteSchedulesAtEnd("feed")
	keeper := schedules.Keeper{Temporal: s.Temporal(), Namespace: s.Names(), Calendar: s.Ledger.Calendar}
	for _, every := range []time.Duration{24 * time.Hour, time.Hour} {
		s.Must(keeper.Ensure(t.Context(), schedules.OfFeed("feed", every)))
		s.Await("the interval", func() string {
			found, err := keeper.Temporal.ScheduleClient().GetHandle(t.Context(), s.Names().Name("feed-feed")).Describe(t.Context())
			s.Must(err)
			return found.Schedule.Spec.Intervals[0].Every.String()
		}, every.String())
	}
}

func TestAWorkerKeepsNoSumsOfPastDays(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	var ahead atomic.Int64 // the worker reads the clock while the test moves it
	var err error
	s.Ledger, err = ledger.Open(t.Context(), s.Pool, ledger.Shop{
		Timezone: s.Ledger.Calendar.Zone.String(), Clock: func() time.Time { return s.Now.Add(time.Duration(ahead.Load())) },
	})
	s.Must(err)
	s.sell(2, "A")
	s.add(feeds.Feed{To: feeds.Webhook, URL: newReceiver(t).URL, SecretEnv: "HOOK_SECRET"})
	s.deleteSchedulesAtEnd("feed")
	role := &worker.Worker{Temporal: s.Temporal(), Namespace: s.Names(), Activities: s.Activities()}
	running, stop := context.WithCancel(t.Context())
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop()
	tasks.Go(func() { role.Run(running) })
	s.syncer.Mirror = role.Activities.Mirror
	shelf := mirror.Shelf{List: "best-sellers", Day: s.Today}
	testenv.Eventually(t, "a sync leaves the sums in memory", func() bool { s.sync(); return s.syncer.Mirror.State().HoldsList(shelf) })
	ahead.Store(int64(24 * time.Hour))
	testenv.Eventually(t, "the next day frees them", func() bool { return !s.syncer.Mirror.State().HoldsList(shelf) })
}

func TestAFailingOrOverdueFeedIsUnhealthy(t *testing.T) {
	s, r, _ := feedWebhook(t)
	checker := health.Checker{Ledger: s.Ledger, Timeout: 30 * health.DefaultTimeout}
	problems := func() string { return strings.Join(checker.Check(t.Context()).Problems(health.DefaultLimits), "; ") }
	s.Expect("in sync", problems(), "")

	r.answer(http.StatusServiceUnavailable)
	_, err := s.try(true)
	s.Expect("failing", problems(), fmt.Sprint("the feed feed is failing: ", err))
	monitor, registry := &health.Monitor{Checker: checker}, prometheus.NewRegistry()
	s.Must(registry.Register(monitor))
	monitoring, stop := context.WithCancel(t.Context())
	defer stop()
	go monitor.Run(monitoring)
	testenv.Eventually(t, "the gauge is 1", func() bool {
		families, _ := registry.Gather()
		for _, family := range families {
			if family.GetName() == "shelfrank_feed_failing" {
				return family.GetMetric()[0].GetGauge().GetValue() == 1
			}
		}
		return false
	})

	s.sync()
	s.Expect("recovered", problems(), "")
	s.SQL(`update feeds set synced_at = now() - interval '25 hours'`)
	if got := problems(); !strings.HasPrefix(got, "the feed feed has been due for 1h") {
		t.Errorf("overdue: %s", got)
	}
}

func TestWrongFeedsAreRefused(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const index = " --to meilisearch --url http://127.0.0.1:1 --index products --field popularity"
	s.add(feeds.Feed{To: feeds.Meilisearch, URL: "http://127.0.0.1:1/", Index: "products", Field: "popularity"})
	s.add(feeds.Feed{Name: "kafka", To: feeds.Kafka, Topic: "taken"})
	for args, want := range map[string]string{
		"add other --to kafka --topic taken":                         "another feed already writes to the topic taken",
		"add feed --to kafka --topic values":                         "there is already a feed called feed",
		"add other" + index:                                          "another feed already sets the field popularity",
		"add Other" + index:                                          "a feed's name is",
		"add other --list nothing" + index:                           `no list is called "nothing"`,
		"add other --segment de" + index:                             "--segment",
		"add other --every 10ms" + index:                             "--every must be from 1s to 24h",
		"add other --size 5" + index:                                 "--size does not apply to --to meilisearch",
		"add other --secret-env hunter2" + index:                     "and not the secret itself",
		"add other" + index + " --url http://me:hunter2@127.0.0.1:1": "no user or password",
		"add other" + index + " --url 127.0.0.1:1":                   "--url must start with http",
		"add other" + index + " --index a/b":                         "the name of an index",
		"add other --to kafka":                                       "--to kafka needs --topic",
		"add other --to webhook --url http://127.0.0.1:1":            "--to webhook needs --secret-env",
		"sync other":   `no such feed: "other"`,
		"remove other": `no such feed: "other"`,
	} {
		if status, printed := s.Run(strings.Fields("feeds " + args)...); status == 0 || !strings.Contains(printed, want) || strings.Contains(printed, "hunter2") {
			t.Errorf("feeds %s: exit status %d and %q, want a failure with %q", args, status, printed, want)
		}
	}
	s.Expect("the feeds", s.SQL(`select name from feeds order by name`), "feed, kafka")
}
