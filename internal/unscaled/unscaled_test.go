package unscaled

import "testing"

func TestAppend(t *testing.T) {
	for _, c := range []struct {
		integer string
		scale   int
		want    string
	}{
		{"\x07\xc6", 2, "19.90"}, {"\x05", 3, "0.005"}, {"\x63", 2, "0.99"}, {"\x00\x80", 0, "128"}, {"\x80", 1, "-12.8"},
		{"\xff", 2, "-0.01"}, {"\x0c", -2, "1200"}, {"\x00", -2, "0"}, {"", 2, "0.00"},
		{"\x01\x00\x00\x00\x00\x00\x00\x00\x00", 18, "18.446744073709551616"},
	} {
		if got, err := Append(nil, []byte(c.integer), c.scale); string(got) != c.want || err != nil {
			t.Errorf("%q with scale %d is %s (%v), want %s", c.integer, c.scale, got, err, c.want)
		}
	}
	if _, err := Append(nil, []byte{1}, 1<<30); err == nil {
		t.Error("a scale of 2^30 is taken")
	}
}
