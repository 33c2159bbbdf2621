package cells_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// drawCells returns cells of products up to last, and their sums in rising order. Small counts of both signs often cancel out.
func drawCells(random *rand.Rand, count int, last int32) (drawn, sums []cells.Cell) {
	byProduct := map[cells.Product]ranking.Counts{}
	for range count {
		p, c := cells.Product(1+random.Int32N(last)), ranking.Counts{Views: random.Int64N(4) - 1}
		if random.IntN(4) == 0 {
			c.Likes, c.Orders, c.Logs, c.Units, c.Revenue = random.Int64N(3)-1, random.Int64N(2), random.Int64N(9), random.Int64N(5), ranking.Wide(random.Int64N(99)-9)
		}
		drawn, byProduct[p] = append(drawn, cells.Cell{Product: p, Counts: c}), byProduct[p].Add(c)
	}
	for _, p := range slices.Sorted(maps.Keys(byProduct)) {
		if byProduct[p] != (ranking.Counts{}) {
			sums = append(sums, cells.Cell{Product: p, Counts: byProduct[p]})
		}
	}
	return drawn, sums
}

func TestSparseAndDenseTalliesAgreeWithAMap(t *testing.T) {
	const pages = 3
	worth := ranking.Rough{1, 2, 4, 8, 16, 32}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		drawn, want := drawCells(random, 1+4*int(seed), pages*cells.PageSize-1) // pages turn dense about halfway
		var tally cells.Tally
		for list := range slices.Chunk(drawn, 1+random.IntN(300)) {
			tally.Add(list[0].Product, list[0].Counts)
			if err := tally.AddPacked(cells.Pack(list[1:])); err != nil {
				t.Fatal(err)
			}
		}
		var got []cells.Cell
		for p, c := range tally.All() {
			got = append(got, cells.Cell{Product: p, Counts: c})
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}

		var counts [(pages + 1) * cells.PageSize]ranking.Counts
		for _, cell := range want {
			counts[cell.Product] = cell.Counts
		}
		var estimates [cells.PageSize]float64
		for i, c := range counts {
			p := cells.Product(i)
			if i%cells.PageSize == 0 {
				clear(estimates[:])
				tally.Estimate(&estimates, p, &worth)
			}
			value := float64(c.Views+2*c.Likes+4*c.Orders+8*c.Logs+16*c.Units) + 32*c.Revenue.Float()
			if tally.Of(p) != c || tally.EstimateOf(p, &worth) != value || estimates[i%cells.PageSize] != value {
				t.Fatalf("seed %d: product %d has %+v, estimated at %v; want %+v", seed, p, tally.Of(p), estimates[i%cells.PageSize], c)
			}
		}
	}
}

func TestAFewProductsOfALargeCatalogTakeLittleMemory(t *testing.T) {
	var tally cells.Tally
	for p := cells.Product(1); p < 1_000_000; p += 500 {
		tally.Add(p, ranking.Counts{Views: 1})
	}
	if size := tally.Size(); size > 500_000 {
		t.Errorf("2,000 products take %d bytes", size)
	}
}

// The sizes are on both sides of where the radix sort takes over, and the numbers need one to three of its passes.
func TestPackSortsAndSumsAnyNumberOfCells(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, count := range []int{0, 1, 255, 256, 257, 20_000} {
		for _, last := range []int32{1, 1<<11 - 1, 1 << 11, 1 << 22, 1<<22 + 5000, 1<<31 - 1} {
			drawn, want := drawCells(random, count, last)
			var got []cells.Cell
			err := cells.Unpack(cells.Pack(drawn[:count/3], nil, drawn[count/3:]), func(p cells.Product, c ranking.Counts) { got = append(got, cells.Cell{Product: p, Counts: c}) })
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d cells up to %d: got %d, want %d: %v", count, last, len(got), len(want), err)
			}
		}
	}
}
