package ratelimit

import (
	"net/http"
	"testing"
)

func TestParseRate(t *testing.T) {
	for text, want := range map[string]string{
		"600/1m": "600/1m", "10/s": "10/1s", "5/90s": "5/1m30s", "1/24h": "1/24h", "OFF": "off",
		"": "", "600": "", "0/1m": "", "-1/1m": "", "1/0s": "", "1/25h": "", "x/1m": "", "1/1m/2": "", "2000000000/1m": "",
	} {
		rate, err := ParseRate(text)
		if (err != nil) != (want == "") || err == nil && rate.String() != want {
			t.Errorf("ParseRate(%q) = %v, %v; want %q", text, rate, err, want)
		}
	}
}

func TestClientAddress(t *testing.T) {
	proxies, err := ParseProxies([]string{"10.0.0.0/8", "2001:db8:ffff::1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, peer string
		forwarded  []string
		want       string
	}{
		{"untrusted peer", "192.0.2.1:1", []string{"198.51.100.7"}, "192.0.2.1"},
		{"proxy", "10.0.0.1:1", []string{"198.51.100.7"}, "198.51.100.7"},
		{"forged start", "10.0.0.1:1", []string{"203.0.113.5, 198.51.100.7, 10.0.0.2"}, "198.51.100.7"},
		{"several lines", "10.0.0.1:1", []string{"203.0.113.5", "198.51.100.7:4711"}, "198.51.100.7"},
		{"unreadable hop", "10.0.0.1:1", []string{"203.0.113.5, unknown"}, "10.0.0.1"},
		{"no header", "10.0.0.1:1", nil, "10.0.0.1"},
		{"IPv6", "[2001:db8:1:2:3:4:5:6]:1", nil, "2001:db8:1:2::"},
		{"IPv6 behind IPv6", "[2001:db8:ffff::1]:1", []string{"2001:db8:1:2::9"}, "2001:db8:1:2::"},
		{"mapped IPv4", "[::ffff:192.0.2.1]:1", nil, "192.0.2.1"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := proxies.Client(r).String(); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if _, err := ParseProxies([]string{"nginx"}); err == nil {
		t.Error("a host name was taken for a proxy")
	}
}
