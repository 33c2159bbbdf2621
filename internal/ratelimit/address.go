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
	client, _ := p.walk(r)
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().Addr()
	}
	return client
}

// UnlistedProxy reports whether the request's headers say that the address found by Client only forwarded it.
// That address is then a proxy which is not listed, or a client that forged the header.
func (p Proxies) UnlistedProxy(r *http.Request) (proxy netip.Addr, found bool) {
	client, more := p.walk(r)
	if len(r.Header["X-Forwarded-For"]) > 0 {
		return client, more
	}
	return client, len(r.Header["Forwarded"]) > 0
}

// walk reads the hops from the nearest one back, up to the first that is not trusted. Whatever stands
// before that one may have been written by the client; more reports whether there is any such text.
func (p Proxies) walk(r *http.Request) (client netip.Addr, more bool) {
	client, _ = parseHop(r.RemoteAddr)
	hops := strings.Join(r.Header["X-Forwarded-For"], ",")
	for hops != "" && p.contain(client) {
		comma := strings.LastIndexByte(hops, ',')
		hop, ok := parseHop(strings.TrimSpace(hops[comma+1:]))
		if !ok {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	return client, hops != ""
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
