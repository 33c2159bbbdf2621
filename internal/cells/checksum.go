package cells

// Checksum stands for a set of counts. It adds up as they do, so it can be gathered in any order.
type Checksum uint64

// ChecksumOf weighs each of a product's fields by an odd number of its own, drawn with SplitMix64.
// That of views alone is stored.
func ChecksumOf(p Product, fields ...int64) (sum Checksum) {
	for i, field := range fields {
		if field == 0 {
			continue
		}
		x := (uint64(p)<<3 | uint64(i)) * 0x9e3779b97f4a7c15
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		sum += Checksum((x ^ x>>31 | 1) * uint64(field))
	}
	return sum
}

// Stored returns the lower 62 bits, two of which SQL can add without an overflow.
func (c Checksum) Stored() int64 { return int64(c & (1<<62 - 1)) }
