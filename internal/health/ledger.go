package health

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Ledger is what PostgreSQL alone can tell, so it is known while the worker is down.
type Ledger struct {
	Server
	ChangedAt   time.Time          `json:"changedAt,omitzero"`
	DeadLetters ledger.LetterCount `json:"deadLetters"`
	Published   []Published        `json:"published,omitempty"`
	Feeds       []Feed             `json:"feeds,omitempty"`
	ReadOnly    bool               `json:"readOnly,omitempty"`
	// SegmentRefusal is set if an event of the last day named a segment past the limits.
	SegmentRefusal *ledger.SegmentRefusal `json:"segmentRefusal,omitempty"`
	// Troubles are the tasks that are failing, in all roles.
	Troubles []ledger.Trouble `json:"troubles,omitempty"`
}

// Published describes the weekly or the monthly boards.
type Published struct {
	Period ranking.Period `json:"period"`
	Newest string         `json:"newest,omitempty"` // the board with the latest date, if there is any
	Age    Seconds        `json:"ageSeconds"`       // since that one was built
	// Stale boards wait to be built again. Missing ones have data, and their nightly time has passed.
	Stale   int `json:"stale"`
	Missing int `json:"missing"`
	// Longest is the stale or missing board that has waited longest, and Wait is for at least how long.
	Longest string  `json:"longestWaiting,omitempty"`
	Wait    Seconds `json:"waitSeconds"`
}

func (c Checker) ledger(ctx context.Context, now time.Time) (part Ledger) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	err := c.Ledger.Inspect(ctx, func(snapshot *ledger.Snapshot) (err error) {
		part.ChangedAt = snapshot.Head.Version.Time()
		part.Published, err = c.published(ctx, snapshot, now)
		return err
	})
	if err == nil {
		part.DeadLetters, err = c.Ledger.CountLetters(ctx, ledger.LetterFilter{})
	}
	if err == nil {
		part.Troubles, err = c.Ledger.Troubles(ctx)
	}
	if err == nil {
		part.SegmentRefusal, err = c.Ledger.SegmentRefusal(ctx)
	}
	if err == nil {
		part.Feeds, err = c.feeds(ctx)
	}
	if err == nil {
		part.ReadOnly, err = c.Ledger.ReadOnly(ctx)
	}
	if err != nil {
		return Ledger{Server: Down(err)}
	}
	return part
}

func (c Checker) published(ctx context.Context, snapshot *ledger.Snapshot, now time.Time) ([]Published, error) {
	state := mirror.WithoutCatalog(c.Ledger, snapshot)
	due := publish.Waiting(c.Ledger, state)
	unbuilt := make([]ledger.Unbuilt, len(due))
	for i, edition := range due {
		p, _ := state.Publication(edition)
		unbuilt[i] = ledger.Unbuilt{Span: edition.Span(), After: p.Version}
	}
	changes, err := snapshot.FirstChanges(ctx, unbuilt)
	if err != nil {
		return nil, err
	}

	var periods []Published
	for _, period := range ranking.PublishedPeriods() {
		periods = append(periods, Published{Period: period})
	}
	for i := range periods {
		period := &periods[i]
		if newest, found := state.Newest(period.Period); found {
			period.Newest, period.Age = newest.Edition.String(), seconds(now.Sub(newest.AggregatedAt))
		}
		for j, edition := range due {
			if edition.Period != period.Period {
				continue
			}
			var wait time.Duration
			if p, built := state.Publication(edition); built {
				period.Stale++
				for _, change := range [...]ledger.Version{changes[j], state.WeightsVersion, state.ParentsVersion} {
					if change > p.Version {
						wait = max(wait, now.Sub(change.Time()))
					}
				}
			} else {
				// The boards of a history that was just imported have waited only since then.
				period.Missing++
				wait = min(now.Sub(edition.Due(c.Ledger.Calendar)), now.Sub(changes[j].Time()))
			}
			if seconds(wait) >= period.Wait {
				period.Longest, period.Wait = edition.String(), seconds(wait)
			}
		}
	}
	return periods, nil
}

func (l Ledger) addProblems(p *problems, limits Limits) {
	p.addIf(!l.Up(), "PostgreSQL: %s", l.Error)
	p.addIf(l.ReadOnly, "PostgreSQL is read-only, so nothing can be booked: SHELFRANK_DATABASE_URL must lead to the primary")
	addTroubleProblems(p, l.Troubles)
	addFeedProblems(p, l.Feeds)
	p.addIf(l.DeadLetters.Gaps > 0, "Kafka lost records before they were booked: see shelfrank dead-letters list --gaps (unacknowledged gaps: %d)", l.DeadLetters.Gaps)
	if l.SegmentRefusal != nil {
		p.add("%s, so its events count only for the whole shop: see shelfrank segments list, and make room with shelfrank segments remove", l.SegmentRefusal.Cause)
	}
	for _, period := range l.Published {
		p.addIf(period.Wait > seconds(limits.BoardWait), "the %s has waited %s for its build (%s boards stale: %d, missing: %d)",
			period.Longest, period.Wait, period.Period, period.Stale, period.Missing)
	}
}
