package facts

import "github.com/shelfrank/shelfrank/internal/cells"

// Limits on chains of parents.
const (
	// maxParentSteps is how far up a chain counts go.
	maxParentSteps = 4
	// maxLoop is the longest loop of parents that is detected. A longer one is treated as a chain.
	maxLoop = 16
	// ParentReach is how many steps away a parent can be that matters to a product's top.
	ParentReach = maxParentSteps + maxLoop
)

// Parents holds the parent that the catalog names for each product that has one.
type Parents map[cells.Product]cells.Product

// Top returns the product that p's counts go to, or 0 if they stay with p. A product in a loop has no parent.
func (parents Parents) Top(p cells.Product) (top cells.Product) {
	for range maxParentSteps {
		if parents[p] == 0 || parents.inLoop(p) {
			break
		}
		p, top = parents[p], parents[p]
	}
	return top
}

func (parents Parents) inLoop(p cells.Product) bool {
	above := p
	for range maxLoop {
		above = parents[above]
		if above == p || above == 0 {
			return above == p
		}
	}
	return false
}
