package boards

import (
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Shelves returns the shelf of q's list, and then those that fill it, in turn.
func (q Query) Shelves(lists ranking.Lists) []mirror.Shelf {
	shelves := []mirror.Shelf{q.shelf()}
	for _, filler := range q.fillers(lists) {
		shelves = append(shelves, filler.shelf())
	}
	return shelves
}
