// Package workflows orchestrates the scheduled work. It is deterministic and imports no
// driver: each step that touches a server is an activity, declared here by name and types.
package workflows

// Workflow types.
const (
	WeeklyRankingType   = "WeeklyRanking"
	MonthlyRankingType  = "MonthlyRanking"
	PublishRankingType  = "PublishRanking"
	CarryOverType       = "CarryOver"
	RefreshRankingsType = "RefreshRankings"
	FoldListsType       = "FoldLists"
	RetentionType       = "Retention"
	SyncFeedType        = "SyncFeed"
)

// Activity types, which are the methods of activities.Activities.
const (
	planBuild     = "PlanBuild"
	sumPartition  = "SumPartition"
	stageBoard    = "StageBoard"
	swapBoard     = "SwapBoard"
	openNextDay   = "OpenNextDay"
	recountOrders = "RecountOrders"
	planRefresh   = "PlanRefresh"
	refreshBoards = "RefreshBoards"
	storeFolds    = "StoreFolds"
	prune         = "Prune"
	sendFeed      = "SendFeed"
	finishRun     = "FinishRun"
)

// Types of the application errors that no retry can mend.
const (
	BadInput = "BadInput"
	RunEnded = "RunEnded"
	Damaged  = "Damaged"
	Refused  = "Refused"
)

// Changes to the commands that workflows issue. A run that began before one goes on without it.
const (
	recordsBadInput     = "records-bad-input"
	outlastsFailedShare = "outlasts-failed-share"
	recountsOrders      = "recounts-orders"
)

// Namespace keeps shops apart on shared servers.
type Namespace string

// Name prefixes a task queue, a consumer group, a workflow id or a schedule id.
func (n Namespace) Name(name string) string {
	if n == "" {
		return name
	}
	return string(n) + "-" + name
}

// TaskQueue returns the queue of the shop's workflows, and of all activities but those of feeds.
func (n Namespace) TaskQueue() string { return n.Name("shelfrank") }
