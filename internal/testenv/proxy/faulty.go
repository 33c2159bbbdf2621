// Package proxy puts a reverse proxy between a browser and the server under test: one that fails on
// demand, or a real nginx.
package proxy

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"sync"
	"testing"
)

// Fault is what a [Faulty] proxy does to a request.
type Fault int

// The faults.
const (
	// Freeze holds the request until the fault ends, and then passes it on.
	Freeze Fault = iota + 1
	// HoldAnswer passes the request on, and holds the answer until the fault ends.
	HoldAnswer
	// LoseAnswer passes the request on, and closes the connection in place of the answer.
	LoseAnswer
	// Offline closes the connection without passing the request on.
	Offline
	// NotFound answers 404 with a body that is not JSON.
	NotFound
	// BadGateway answers 502 with a body that is not JSON.
	BadGateway
)

// Faulty is a reverse proxy that works until it is told to fail. Its methods pick requests by a regular
// expression over the method and address, such as "^POST .*/tickets$". The empty one picks all.
type Faulty struct {
	URL string

	server  *httptest.Server
	forward *httputil.ReverseProxy

	mu       sync.Mutex
	fault    Fault
	affected *regexp.Regexp
	mended   chan struct{} // closed when the fault ends
	requests []*request
}

type request struct {
	line string // "GET /path?query"
	open bool   // it has been passed on, and its answer has not ended
	drop context.CancelFunc
}

// NewFaulty starts a proxy for the server at the URL upstream. It stops when the test ends.
func NewFaulty(t testing.TB, upstream string) *Faulty {
	t.Helper()
	target, err := url.Parse(upstream)
	if err != nil {
		t.Fatal(err)
	}
	p := &Faulty{forward: httputil.NewSingleHostReverseProxy(target), mended: make(chan struct{})}
	p.forward.ErrorLog = log.New(io.Discard, "", 0) // broken connections are the point
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	t.Cleanup(func() {
		_ = p.server.Config.Close() // Close alone would wait for open streams
		p.server.Close()
	})
	return p
}

// Fail applies a fault to new requests that match the pattern. It ends the previous fault.
func (p *Faulty) Fail(fault Fault, pattern string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.mended)
	p.fault, p.affected, p.mended = fault, regexp.MustCompile(pattern), make(chan struct{})
}

// Mend ends the fault.
func (p *Faulty) Mend() { p.Fail(0, "") }

// Cut closes every connection of the browser.
func (p *Faulty) Cut() { p.server.CloseClientConnections() }

// DropServerSide ends every open request at the server, and leaves the browser's side open and silent.
func (p *Faulty) DropServerSide() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if r.open {
			r.drop()
		}
	}
}

// Count returns how many of the requests that have arrived match the pattern.
func (p *Faulty) Count(pattern string) (count int) {
	matcher := regexp.MustCompile(pattern)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if matcher.MatchString(r.line) {
			count++
		}
	}
	return count
}

func (p *Faulty) serve(w http.ResponseWriter, r *http.Request) {
	toServer, drop := context.WithCancel(r.Context())
	defer drop()
	this := &request{line: r.Method + " " + r.RequestURI, drop: drop}
	fault, mended := p.arrive(this)
	waitUntilMended := func() {
		select {
		case <-mended:
		case <-r.Context().Done():
		}
	}
	switch fault {
	case Offline:
		panic(http.ErrAbortHandler)
	case NotFound:
		http.NotFound(w, r)
		return
	case BadGateway:
		http.Error(w, "bad gateway", http.StatusBadGateway)
		return
	case Freeze:
		waitUntilMended()
	default:
	}

	forward := *p.forward
	forward.ModifyResponse = func(answer *http.Response) error {
		if fault == LoseAnswer {
			_ = answer.Body.Close()
			panic(http.ErrAbortHandler)
		}
		if fault == HoldAnswer {
			waitUntilMended()
		}
		return nil
	}
	p.setOpen(this, true)
	defer func() {
		p.setOpen(this, false)
		if toServer.Err() != nil { // dropped, unless the browser has gone too
			<-r.Context().Done()
		}
	}()
	forward.ServeHTTP(w, r.WithContext(toServer))
}

func (p *Faulty) arrive(r *request) (fault Fault, mended <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, r)
	if p.fault != 0 && p.affected.MatchString(r.line) {
		fault = p.fault
	}
	return fault, p.mended
}

func (p *Faulty) setOpen(r *request, open bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r.open = open
}
