package cells_test

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// These bytes are from the database of a released shop. They must stay readable, so never edit them.
func TestReleasedCellsKeepTheirBytes(t *testing.T) {
	for name, golden := range map[string]struct {
		hex   string
		cells []cells.Cell
	}{
		"views": {"0c101c0e", []cells.Cell{
			{Product: 3, Counts: ranking.Counts{Views: 8}},
			{Product: 10, Counts: ranking.Counts{Views: 7}},
		}},
		"likes and orders": {"0e020002e4d17e02f08a0c050002140206000002e0efc4010480ea30", []cells.Cell{
			{Product: 3, Counts: ranking.Counts{Views: 1, Orders: 1, Logs: 1_037_426, Units: 1, Revenue: ranking.Wide(99_000)}},
			{Product: 4, Counts: ranking.Counts{Likes: 1}},
			{Product: 9, Counts: ranking.Counts{Views: 1}},
			{Product: 10, Counts: ranking.Counts{Orders: 1, Logs: 1_612_784, Units: 2, Revenue: ranking.Wide(400_000)}},
		}},
		"withdrawals": {"0c020500011a00000089bc2301ffb418", []cells.Cell{
			{Product: 3, Counts: ranking.Counts{Views: 1}},
			{Product: 4, Counts: ranking.Counts{Likes: -1}},
			{Product: 10, Counts: ranking.Counts{Logs: -290_565, Units: -1, Revenue: ranking.Wide(-200_000)}},
		}},
		"revenue beyond 64 bits": {"170000a01f80c097e8b201a01f808080bda282a38e2b02", []cells.Cell{
			{Product: 5, Counts: ranking.Counts{Orders: 2000, Logs: 24_000_000_000, Units: 2000, Revenue: ranking.Wide(1e16).Mul(2000)}},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if packed := hex.EncodeToString(cells.Pack(golden.cells)); packed != golden.hex {
				t.Errorf("packed %s, want %s", packed, golden.hex)
			}
			packed, err := hex.DecodeString(golden.hex)
			if err != nil {
				t.Fatal(err)
			}
			var got []cells.Cell
			err = cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { got = append(got, cells.Cell{Product: p, Counts: c}) })
			if err != nil || !slices.Equal(got, golden.cells) {
				t.Errorf("unpacked %+v (%v), want %+v", got, err, golden.cells)
			}
		})
	}
}
