package health

import "github.com/shelfrank/shelfrank/internal/feeds"

// FeedState says in one word how a feed is doing.
type FeedState string

// The states. A feed that is failing or overdue is among a report's problems.
const (
	FeedFailing FeedState = "FAILING" // its last attempt failed
	FeedOverdue FeedState = "OVERDUE" // no sync has ended for much longer than its interval
	FeedWaiting FeedState = "WAITING" // for its first sync
	FeedSynced  FeedState = "SYNCED"
)

// StateOfFeed returns the first of the states that holds.
func StateOfFeed(f feeds.Status) FeedState {
	switch {
	case f.Error != "":
		return FeedFailing
	case Seconds(f.OverdueSeconds) > longestOverdue:
		return FeedOverdue
	case f.SyncedAt.IsZero():
		return FeedWaiting
	}
	return FeedSynced
}
