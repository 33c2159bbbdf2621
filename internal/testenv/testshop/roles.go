package testshop

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/activities"
	"github.com/shelfrank/shelfrank/consumer"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/records"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/worker"
	"github.com/shelfrank/shelfrank/workflows"
)

// Topics are the default topics.
var Topics = []string{"catalog-events", "order-events"}

// StartConsumer runs a consumer in a group.
func (s *Shop) StartConsumer(brokers []string, group string) (stop func()) {
	role := &consumer.Consumer{
		Ledger: s.Ledger, Live: s.Live, Decoder: records.Decoder{Namespace: s.Namespace},
		Kafka: []kgo.Opt{kgo.SeedBrokers(brokers...)}, Group: group, Topics: Topics,
	}
	return s.background(role.Run)
}

// Produce spreads records over the default topics and their partitions.
func (s *Shop) Produce(brokers []string, records ...string) {
	s.t.Helper()
	kafka, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()))
	s.Must(err)
	defer kafka.Close()
	batch := make([]*kgo.Record, len(records))
	for i, record := range records {
		batch[i] = &kgo.Record{Topic: Topics[i%len(Topics)], Value: []byte(record)}
	}
	s.Must(kafka.ProduceSync(s.t.Context(), batch...).FirstErr())
}

// Names returns the shop's namespace, for Temporal's ids.
func (s *Shop) Names() workflows.Namespace { return workflows.Namespace(s.Namespace) }

// Activities returns the steps of one worker.
func (s *Shop) Activities() *activities.Activities {
	return &activities.Activities{Ledger: s.Ledger, Mirror: mirror.New(s.Ledger, mirror.Searchable), Live: s.Live, Depth: s.Depth}
}

// Temporal returns a client. When the test ends, the shop's schedules are deleted.
func (s *Shop) Temporal() client.Client {
	s.t.Helper()
	temporal := testenv.Temporal(s.t)
	s.t.Cleanup(func() {
		for _, schedule := range schedules.All {
			ctx := context.WithoutCancel(s.t.Context())
			_ = temporal.ScheduleClient().GetHandle(ctx, s.Names().Name(schedule.ID)).Delete(ctx) // most tests create none
		}
	})
	return temporal
}

// StartWorker runs the worker role, schedules and all.
func (s *Shop) StartWorker() client.Client {
	s.t.Helper()
	role := &worker.Worker{Temporal: s.Temporal(), Namespace: s.Names(), Activities: s.Activities()}
	s.background(role.Run)
	testenv.Eventually(s.t, "the worker is ready", func() bool { return role.Ready(s.t.Context()) == nil })
	return role.Temporal
}

// Run runs the binary with the shop's settings, and returns its exit status and all that it printed.
func (s *Shop) Run(args ...string) (status int, output string) {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), testenv.Binary(s.t), args...)
	command.Env = []string{
		"SHELFRANK_DATABASE_URL=" + s.DatabaseURL, "SHELFRANK_NAMESPACE=" + s.Namespace,
		"SHELFRANK_REDIS_URL=" + testenv.RedisURL(s.t), "SHELFRANK_TEMPORAL_ADDRESS=" + testenv.TemporalAddress(s.t),
	}
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.Must(err)
	}
	return command.ProcessState.ExitCode(), strings.TrimSpace(string(printed))
}
