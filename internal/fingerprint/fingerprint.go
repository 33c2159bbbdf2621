// Package fingerprint hashes a view's id or visitor into 16 bytes, and keeps sets of those hashes to detect repeats.
//
// How a print is made and packed is a stored format.
package fingerprint

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"
)

// Size is the length of a packed print in bytes.
const Size = 16

// Print is a 128-bit hash. The zero Print stands for none.
type Print [2]uint64

// Of returns the print of some texts. It needs no key, so that it can be made while an event is read.
func Of(texts ...string) Print {
	joined := make([]byte, 0, 256)
	for _, text := range texts {
		joined = append(binary.AppendUvarint(joined, uint64(len(text))), text...)
	}
	sum := xxh3.Hash128(joined)
	return Print{sum.Hi, sum.Lo}
}

// Key makes prints fit to store: without it, nobody can test a guess at the visitor behind one. It is for one goroutine.
type Key struct {
	cipher cipher.Block
	block  [Size]byte
}

// NewKey takes a secret of 16 bytes.
func NewKey(secret []byte) (*Key, error) {
	block, err := aes.NewCipher(secret)
	return &Key{cipher: block}, err
}

// Apply returns p under the key. Each domain gives another result. The zero Print stays zero.
func (k *Key) Apply(p Print, domain uint64) Print {
	if p == (Print{}) {
		return p
	}
	k.cipher.Encrypt(k.block[:], Print{p[0] ^ domain, p[1]}.Append(k.block[:0]))
	return first(k.block[:])
}

// Append packs p.
func (p Print) Append(packed []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(packed, p[0]), p[1])
}

func first(packed []byte) Print {
	return Print{binary.BigEndian.Uint64(packed), binary.BigEndian.Uint64(packed[8:])}
}

// ErrDamaged is returned for bytes that Append did not write.
var ErrDamaged = errors.New("packed fingerprints are damaged")

// Unpack visits each packed print.
func Unpack(packed []byte, visit func(Print)) error {
	if len(packed)%Size != 0 {
		return ErrDamaged
	}
	for ; len(packed) > 0; packed = packed[Size:] {
		visit(first(packed))
	}
	return nil
}

// PageCount is the number of pages into which prints fall, evenly.
const PageCount = 256

// Page returns the page of p.
func (p Print) Page() int { return int(p[0] >> 56) }

// Split sorts packed prints into their pages.
func Split(packed []byte) [][]byte {
	pages := make([][]byte, PageCount)
	for page := range pages {
		pages[page] = make([]byte, 0, len(packed)/PageCount*5/4)
	}
	for ; len(packed) >= Size; packed = packed[Size:] {
		page := first(packed).Page()
		pages[page] = append(pages[page], packed[:Size]...)
	}
	return pages
}
