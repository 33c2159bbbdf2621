package waitroom

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func init() {
	// Flags given to go test are parsed later, and win.
	for name, value := range map[string]string{"rapid.seed": "20260415", "rapid.checks": "40", "rapid.steps": "50"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// model is the plainest possible room: two lists.
type model struct {
	capacity, perSecond int
	paused              bool
	waiting, inside     []Ticket
	admissions          []time.Time
}

const modelPassLife = 3 * time.Second

func (m *model) advance(now time.Time) {
	m.inside = slices.DeleteFunc(m.inside, func(t Ticket) bool { return !t.PassExpiresAt.After(now) })
	m.admissions = slices.DeleteFunc(m.admissions, func(at time.Time) bool { return now.Sub(at) >= time.Second })
	for !m.paused && len(m.waiting) > 0 && len(m.inside) < m.capacity && len(m.admissions) < m.perSecond {
		m.inside = append(m.inside, Ticket{ID: m.waiting[0].ID, PassExpiresAt: now.Add(modelPassLife)})
		m.waiting, m.admissions = m.waiting[1:], append(m.admissions, now)
	}
}

func TestOrderCapacityAndPaceMatchAModel(t *testing.T) {
	t.Parallel()
	shared := fixture{db: migratedDatabase(t), redis: testenv.Redis(t), prefix: testenv.Namespace(t) + ":"}
	runs := 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		f := shared
		f.t, f.room = t, fmt.Sprint("room", runs)
		m := model{capacity: rapid.IntRange(1, 4).Draw(t, "capacity"), perSecond: rapid.IntRange(1, 5).Draw(t, "perSecond")}
		f.open(m.capacity, func(s *Settings) {
			s.AdmitPerSecond, s.PassSeconds = new(float64(m.perSecond)), int(modelPassLife.Seconds())
		})
		var issued []Ticket
		t.Repeat(map[string]func(*rapid.T){
			"join": func(t *rapid.T) {
				joined := f.join(rapid.IntRange(1, 3).Draw(t, "count"))
				m.waiting, issued = append(m.waiting, joined...), append(issued, joined...)
			},
			"leave": func(t *rapid.T) {
				if len(issued) == 0 {
					t.Skip()
				}
				ticket := issued[rapid.IntRange(0, len(issued)-1).Draw(t, "index")]
				f.leave(ticket)
				same := func(other Ticket) bool { return other.ID == ticket.ID }
				m.waiting, m.inside = slices.DeleteFunc(m.waiting, same), slices.DeleteFunc(m.inside, same)
			},
			"elapse": func(t *rapid.T) {
				f.elapse(time.Duration(rapid.SampledFrom([]int{1, 250, 999, 1000}).Draw(t, "milliseconds")) * time.Millisecond)
			},
			"reconfigure": func(t *rapid.T) {
				m.capacity, m.paused = rapid.IntRange(1, 4).Draw(t, "capacity"), rapid.IntRange(0, 3).Draw(t, "pause") == 3
				f.change(func(s *Settings) { s.Capacity, s.Paused = m.capacity, m.paused })
			},
			"": func(t *rapid.T) {
				m.advance(f.now)
				f.wantCounts(len(m.waiting), len(m.inside))
				polled := f.pollAll(slices.Concat(m.waiting, m.inside))
				inside := polled[len(m.waiting):]
				var passes []string
				for _, ticket := range inside {
					passes = append(passes, ticket.Pass)
				}
				holders := batch[struct{ Ticket string }](&f, "findPass", "pass", passes)
				for i, want := range m.inside {
					if got := inside[i]; !got.PassExpiresAt.Equal(want.PassExpiresAt) || holders[i].Ticket != want.ID {
						t.Fatalf("got %+v, want a valid pass until %s", got, want.PassExpiresAt)
					}
				}
				for i, before := range m.waiting {
					m.waiting[i] = polled[i]
					if got := m.waiting[i]; int(got.Position) != i+1 || got.ProgressPercent < before.ProgressPercent || got.Pass != "" {
						t.Fatalf("position %d went from %+v to %+v", i+1, before, got)
					}
				}
			},
		})
	})
}
