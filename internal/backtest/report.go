package backtest

import "github.com/shelfrank/shelfrank/internal/ranking"

// The keys of Catch.Caught, besides the names of the Windows.
const (
	TheList   = "list"
	Hindsight = "hindsight" // the day's own best sellers, which no list can beat
)

// Window is a baseline that a list is compared with: the best sellers of a fixed number of past days.
type Window struct {
	Name, Title string
	days        ranking.Day // 0 for all
}

// Windows are in order of length.
var Windows = []Window{{"yesterday", "yesterday", 1}, {"week", "7 days", 7}, {"30Days", "30 days", 30}, {"90Days", "90 days", 90}, {"allTime", "all time", 0}}

// limitations are what a backtest cannot know, because the ledger does not keep it.
var limitations = []string{
	"Past stock: every product counts as in stock on every day.",
	"Past visibility: what is hidden or blocked today is left out of every ranking, and of the orders.",
	"The past catalog: categories, brands, parents and launch dates are today's.",
	"When events arrived: late events, cancels and refunds count on their order's day, as if known by its end.",
	"What shoppers would have bought, had they been shown this list.",
}

// Catch says how many orders went to the top products of each ranking. An order counts once for each of its products.
type Catch struct {
	Orders int64            `json:"orders"`
	Caught map[string]int64 `json:"caught"`
}

// Day is one day that had orders.
type Day struct {
	Date ranking.Day `json:"date"`
	Catch
	HalfLifeDays float64  `json:"halfLifeDays"`
	Top          []string `json:"top"` // the ids on the list that morning
}

// Report is the result of a backtest.
type Report struct {
	List ranking.List `json:"list"`
	From ranking.Day  `json:"from"`
	To   ranking.Day  `json:"to"`
	Size int          `json:"size"`
	Catch
	// CatchRates are the shares of all orders that were caught. Without orders there are none.
	CatchRates map[string]float64 `json:"catchRates"`
	Unknown    []string           `json:"unknown"`
	Days       []Day              `json:"days"`
}

func (r *Report) add(day Day) {
	r.Days, r.Orders = append(r.Days, day), r.Orders+day.Orders
	for name, caught := range day.Caught {
		r.Caught[name] += caught
		r.CatchRates[name] = float64(r.Caught[name]) / float64(r.Orders)
	}
}

// BestWindow returns the window that caught the most.
func (r *Report) BestWindow() Window {
	best := Windows[0]
	for _, w := range Windows {
		if r.Caught[w.Name] > r.Caught[best.Name] {
			best = w
		}
	}
	return best
}
