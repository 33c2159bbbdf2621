package cells_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type sums = map[cells.Product]ranking.Counts

// awkward returns cells of every shape, with repeated products and counts at the edges of varints and words.
func awkward(seed uint64) (list []cells.Cell, want sums) {
	random := rand.New(rand.NewPCG(seed, 0))
	edges := []int64{0, 0, 1, -1, 63, 64, -64, -65, 1 << 40, math.MaxInt64, math.MinInt64}
	count := func() int64 { return edges[random.IntN(len(edges))] }
	want = sums{}
	for range 300 {
		product := cells.Product(1 + random.IntN([]int{40, 1030, 20_000}[random.IntN(3)]))
		c := []ranking.Counts{
			{Views: count()}, {Views: count(), Likes: count()}, {Revenue: ranking.Wide(count())}, want[product].Neg(),
			{Views: count(), Likes: count(), Orders: count(), Logs: count(), Units: count(), Revenue: ranking.Int128{Hi: count() >> 12, Lo: uint64(count())}},
		}[random.IntN(5)]
		list, want[product] = append(list, cells.Cell{Product: product, Counts: c}), want[product].Add(c)
	}
	maps.DeleteFunc(want, func(_ cells.Product, c ranking.Counts) bool { return c == ranking.Counts{} })
	return list, want
}

func TestPackingKeepsEverySum(t *testing.T) {
	for seed := range uint64(20) {
		list, want := awkward(seed)
		unpacked := sums{}
		var packed, direct cells.Tally
		err := errors.Join(
			cells.Unpack(cells.Pack(list), func(p cells.Product, c ranking.Counts) { unpacked[p] = c }),
			packed.AddPacked(cells.Pack(list[:100])), packed.AddPacked(cells.Pack(list[100:])))
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range list {
			direct.Add(cell.Product, cell.Counts)
		}
		for way, got := range map[string]sums{"Unpack": unpacked, "AddPacked": maps.Collect(packed.All()), "Add": maps.Collect(direct.All())} {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("seed %d, %s: %s", seed, way, diff)
			}
		}
	}
}

// The format is stored, so it must never change by accident.
func TestStoredFormat(t *testing.T) {
	packed := cells.Pack([]cells.Cell{
		{Product: 1, Counts: ranking.Counts{Views: 2}},
		{Product: 3, Counts: ranking.Counts{Likes: -1}},
		{Product: 35, Counts: ranking.Counts{Orders: 1, Logs: 2, Units: 3, Revenue: ranking.Int128{Hi: 1, Lo: 4}}},
	})
	if got, want := fmt.Sprintf("% x", packed), "04 04 09 00 01 83 01 00 00 02 04 06 08 02"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzBothReadersAgreeOnAnyBytes(f *testing.F) {
	list, _ := awkward(1)
	whole := cells.Pack(list[:10])
	for _, seed := range [][]byte{nil, whole, whole[:len(whole)-1], {0, 2}, {4}, {4, 2, 0, 2}, {0xfc, 0xff, 0xff, 0xff, 0x1f, 2}, slices.Repeat([]byte{0xff}, 11)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		var slow, fast cells.Tally
		slowErr, fastErr := cells.Unpack(packed, slow.Add), fast.AddPacked(packed)
		if !errors.Is(fastErr, slowErr) {
			t.Fatalf("Unpack: %v; AddPacked: %v", slowErr, fastErr)
		}
		if slowErr == nil && !maps.Equal(maps.Collect(slow.All()), maps.Collect(fast.All())) {
			t.Error("the sums differ")
		}
	})
}
