package mirror

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// With a search for each variant, this would take some 10^12 steps.
func TestAMillionVariantsLeaveOneParent(t *testing.T) {
	const first, last, stays = 3, 1_500_000, 1000
	c := newCatalog(Overall)
	for _, parent := range []cells.Product{1, 2} {
		for p := cells.Product(first); p <= last; p++ {
			if parent == 1 || p != stays {
				c.set(&ledger.Listing{Number: p, ID: "variant", Parent: parent})
			}
		}
	}
	if got := c.variants[1]; !slices.Equal(got, []cells.Product{stays}) || len(c.variants[2]) != last-first {
		t.Fatalf("the parents have %d and %d variants", len(got), len(c.variants[2]))
	}
	c.set(&ledger.Listing{Number: stays, ID: "variant"})
	if c.InFamily(1) || c.InFamily(stays) || !c.InFamily(2) {
		t.Error("the families are wrong after the last variant has left")
	}
}

// With a search for each category, this would take some 10^11 steps.
func TestProductsInTheMostCategoriesThatAreAllowed(t *testing.T) {
	const products = 2000
	var paths []string
	for n := range event.MaxCategories {
		paths = append(paths, fmt.Sprint(n)+strings.Repeat(event.CategorySeparator+"x", event.MaxLevels-1))
	}
	c := newCatalog(Searchable)
	for _, kept := range [][]string{paths, paths, paths[1:]} {
		categories := strings.Join(kept, "\n")
		for p := cells.Product(1); p <= products; p++ {
			c.set(&ledger.Listing{Number: p, ID: fmt.Sprint(p), Categories: categories})
		}
		c.groups.tidy()
	}
	for category, want := range map[string]int{"0": 0, paths[0]: 0, "1": products, paths[1]: products} {
		if got := len(c.groups.members[Group{Category: category}].products); got != want {
			t.Errorf("%s has %d products, want %d", category, got, want)
		}
	}
}

func TestAProductThatLeavesAGroupAndReturnsIsInItOnce(t *testing.T) {
	c := newCatalog(Searchable)
	for _, brand := range []string{"Acme", "Other", "Acme"} {
		c.set(&ledger.Listing{Number: 1, ID: "shoe", Brand: brand})
	}
	c.groups.tidy()
	if got := fmt.Sprint(c.groups.members[Group{Brand: "Acme"}].products, c.groups.members[Group{Brand: "Other"}].products); got != "[1] []" {
		t.Errorf("the brands hold %s", got)
	}
}

// Among this many ids, some have the same hash.
func TestEveryProductIsFoundByItsID(t *testing.T) {
	const products = 300_000
	c := newCatalog(Searchable)
	if got := c.Find("1"); got != 0 {
		t.Errorf("an empty catalog has %d", got)
	}
	for p := cells.Product(1); p <= products; p++ {
		c.set(&ledger.Listing{Number: p, ID: fmt.Sprint(p)})
	}
	for p := cells.Product(1); p <= products; p++ {
		if got, unknown := c.Find(fmt.Sprint(p)), c.Find(fmt.Sprint(-p)); got != p || unknown != 0 {
			t.Fatalf("the id %d finds %d, and %d finds %d", p, got, -p, unknown)
		}
	}
}
