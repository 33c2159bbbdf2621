package ratelimit

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose X-Forwarded-For header is believed.
type Proxies []netip.Prefix

// ParseProxies reads addresses and CIDR ranges.
func ParseProxies(texts []string) (Proxies, error) {
	var proxies Proxies
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if addr, err := netip.ParseAddr(text); err == nil {
			addr = addr.Unmap()
			proxies = append(proxies, netip.PrefixFrom(addr, addr.BitLen()))
			continue
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("proxy %q must be an address or a range like 10.0.0.0/8", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

// Client returns who sent a request: an IPv4 address, or the start of an IPv6 /64,
// since one subscriber holds a whole /64.
func (p Proxies) Client(r *http.Request) netip.Addr {
	client, _ := parseHop(r.RemoteAddr)
	if p.contain(client) {
		client = p.forwardedFor(client, r.Header["X-Forwarded-For"])
	}
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}

// forwardedFor reads the hops from the nearest one back. Whatever stands before
// the first untrusted hop was written by the client.
func (p Proxies) forwardedFor(client netip.Addr, lines []string) netip.Addr {
	for _, text := range slices.Backward(strings.Split(strings.Join(lines, ","), ",")) {
		hop, ok := parseHop(strings.TrimSpace(text))
		if !ok {
			break
		}
		if client = hop; !p.contain(hop) {
			break
		}
	}
	return client
}

func (p Proxies) contain(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(addr) })
}

// parseHop reads an address with or without a port; load balancers write both.
func parseHop(text string) (netip.Addr, bool) {
	withPort, err := netip.ParseAddrPort(text)
	addr := withPort.Addr()
	if err != nil {
		addr, err = netip.ParseAddr(text)
	}
	return addr.Unmap().WithZone(""), err == nil
}
