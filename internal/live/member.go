package live

import (
	"encoding/binary"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// member returns a product's name in a sorted set: the length of its id, the id, and its number.
// With the length first and the scores negated, Redis's own order is the board's.
func member(e mirror.Entry) string {
	return string(binary.BigEndian.AppendUint32(append([]byte{byte(len(e.ID))}, e.ID...), uint32(e.Product)))
}

// parseMember reads what member wrote.
func parseMember(text string) (p cells.Product, id string, ok bool) {
	const numberBytes = 4
	idEnd := len(text) - numberBytes
	if idEnd < 2 || int(text[0]) != idEnd-1 {
		return 0, "", false
	}
	return cells.Product(binary.BigEndian.Uint32([]byte(text[idEnd:]))), text[1:idEnd], true
}
