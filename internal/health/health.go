// Package health says how a shop's deployment is doing: its lag, its boards, its dead letters and
// its schedules. Each part is checked by itself, so one server that is down hides nothing else.
package health

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/workflows"
)

// DefaultTimeout is how long a Checker waits for one server.
const DefaultTimeout = 3 * time.Second

// Checker is safe for concurrent use. Only Ledger is required: a part without its client is left out.
type Checker struct {
	Ledger *ledger.Ledger
	Live   *live.Store

	Kafka  *kgo.Client
	Topics []string
	Group  string

	Temporal  client.Client
	Namespace workflows.Namespace

	Timeout time.Duration // DefaultTimeout if 0
}

// Report is the outcome of one check. A part that was left out is nil.
type Report struct {
	CheckedAt time.Time `json:"checkedAt"`
	Ledger    Ledger    `json:"ledger"`
	Redis     *Redis    `json:"redis,omitempty"`
	Kafka     *Kafka    `json:"kafka,omitempty"`
	Temporal  *Temporal `json:"temporal,omitempty"`
}

// Server is embedded in every part, and says whether its server answered. If not, the rest of the part is empty.
type Server struct {
	Error string `json:"error,omitempty"`
}

// Up reports whether the server answered.
func (s Server) Up() bool { return s.Error == "" }

// Down describes a server that failed to answer.
func Down(err error) Server {
	if errors.Is(err, context.DeadlineExceeded) {
		return Server{"no answer in time"}
	}
	return Server{err.Error()}
}

// Seconds is a duration that JSON and Prometheus take as it is.
type Seconds float64

func seconds(d time.Duration) Seconds { return Seconds(max(d, 0).Round(time.Millisecond).Seconds()) }

func (s Seconds) String() string { return (time.Duration(s) * time.Second).String() }

// Check looks at all parts at once, and returns within about twice the timeout.
func (c Checker) Check(ctx context.Context) Report {
	now := c.Ledger.Now()
	if c.Timeout == 0 {
		c.Timeout = DefaultTimeout
	}
	report := Report{CheckedAt: now}
	var parts sync.WaitGroup
	if c.Kafka != nil {
		parts.Go(func() { report.Kafka = c.kafka(ctx) })
	}
	if c.Temporal != nil {
		parts.Go(func() { report.Temporal = c.temporal(ctx) })
	}
	if c.Live != nil {
		parts.Go(func() { report.Redis = c.redis(ctx, now) })
	}
	report.Ledger = c.ledger(ctx, now)
	parts.Wait()
	return report
}

// Limits say how much delay is still healthy.
type Limits struct {
	Lag       int64         // records in all partitions
	LiveDelay time.Duration // of a live board behind the ledger
	BoardWait time.Duration // of a weekly or monthly board for its build
}

// DefaultLimits let a board miss two refreshes.
var DefaultLimits = Limits{Lag: 100_000, LiveDelay: 30 * time.Second, BoardWait: 15 * time.Minute}

// Problems lists, in words, what needs an operator. A deployment without any is healthy.
func (r Report) Problems(limits Limits) []string {
	p := problems{}
	r.Ledger.addProblems(&p, limits)
	if r.Kafka != nil {
		r.Kafka.addProblems(&p, limits)
	}
	if r.Redis != nil {
		r.Redis.addProblems(&p, limits)
	}
	if r.Temporal != nil {
		r.Temporal.addProblems(&p)
		p.addIf(r.Ledger.Up() && r.Temporal.RunsError != "", "the record of runs cannot be read: %s", r.Temporal.RunsError)
	}
	return p
}

// problems collects the sentences that Report.Problems returns. Each part adds its own.
type problems []string

func (p *problems) add(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p *problems) addIf(bad bool, format string, args ...any) {
	if bad {
		p.add(format, args...)
	}
}
