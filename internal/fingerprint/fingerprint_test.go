package fingerprint

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"
)

// A print that changed would let every stored view count again.
func TestPrintsAreAsStored(t *testing.T) {
	key, err := NewKey([]byte("0123456789abcdef"))
	if err != nil {
		t.Fatal(err)
	}
	if got := hex.EncodeToString(key.Apply(Of("PRODUCT_VIEWED", "ana", "hat", ""), 0).Append(nil)); got != "0ddf4dd2e3f02ed2c05a1e1d0d76eaaf" {
		t.Errorf("got %s", got)
	}
	if Of("ab", "c") == Of("a", "bc") || key.Apply(Print{}, 1) != (Print{}) {
		t.Error("texts run together, or none became a print")
	}
}

func TestASetHoldsWhatAMapDoes(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 1)), map[Print]bool{}
	var (
		set    Set
		packed []byte
	)
	for range 200_000 {
		n := random.Uint64N(100_000) + 1
		p := Print{n % 3 << 56, n * 0x9e3779b97f4a7c15}
		if set.Has(p) != want[p] || set.Add(p) == want[p] {
			t.Fatalf("%v: the map says %t", p, want[p])
		}
		want[p], packed = true, p.Append(packed)
	}
	for page, part := range Split(packed) {
		if err := Unpack(part, func(p Print) {
			if delete(want, p); p.Page() != page {
				t.Fatalf("%v is on page %d", p, page)
			}
		}); err != nil {
			t.Fatal(err)
		}
	}
	if len(want) > 0 || Unpack(packed[1:], func(Print) {}) == nil {
		t.Errorf("%d prints were lost, or a cut print was read", len(want))
	}
}
