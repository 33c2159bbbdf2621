package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

const (
	bodyTimeout = 30 * time.Second
	// changeTimeout ends a request that changes something. Reads are bounded by their caches' loads.
	changeTimeout = 45 * time.Second
)

// An endpoint serves one route. It checks the key, then the scope, then the rate limit, and then calls the handler.
type endpoint struct {
	server  *Server
	route   route.Route
	name    string // the method and pattern, which name the route's buckets
	metrics *routeMetrics
	steps   http.Handler
}

func (s *Server) newEndpoint(r route.Route) *endpoint {
	e := &endpoint{server: s, route: r, name: r.Method + " " + r.Pattern, metrics: newRouteMetrics(r)}
	e.steps = http.HandlerFunc(e.handle)
	return e
}

// guard puts keys and limits in front of the handler.
func (e *endpoint) guard() *endpoint {
	limit := e.server.limiter.Middleware(e.bucketOf(e.server.settings.keylessRate(e.route)), e.tooManyRequests)
	e.steps = e.authorize(limit(e.steps))
	return e
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	out := &responseWriter{ResponseWriter: w, keyed: len(r.Header["Authorization"]) > 0, variesByOrigin: len(e.server.settings.CORSOrigins) > 0}
	defer func() {
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, http.ErrAbortHandler) {
			slog.Error("request panicked", "route", e.name, "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			reply.NoteFailure(r, fmt.Errorf("panic: %v", cause))
		}
		cutShort := cause != nil && out.status != 0
		if cause != nil && !cutShort {
			out.fail(r, &reply.Problem{Status: http.StatusInternalServerError, Code: "INTERNAL_ERROR", Message: "the request failed"})
		}
		out.WriteHeader(http.StatusOK) // for a handler that wrote nothing
		e.metrics.observe(out.status, time.Since(started))
		if cutShort {
			panic(http.ErrAbortHandler) // a broken connection tells the client that the answer is not whole
		}
	}()
	e.steps.ServeHTTP(out, r)
}

func (e *endpoint) handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case e.route.Streams():
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(e.server.draining, cancel)()
		r = r.WithContext(ctx)
	case e.route.Method != http.MethodGet:
		ctx, cancel := context.WithTimeout(r.Context(), changeTimeout)
		defer cancel()
		r = r.WithContext(ctx)
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // fails only on a closed connection
		}
		r.Body = http.MaxBytesReader(w, r.Body, route.MaxBodyBytes)
	}
	if r.URL.RawPath != "" {
		unescapePathValues(r)
	}

	err := e.route.Handle(w, r)
	switch out := w.(*responseWriter); {
	case err == nil:
	case out.status == 0:
		if problem, is := errors.AsType[*reply.Problem](err); is && problem.Code == reply.CodeRateLimited {
			e.server.noteLimited(r) // a limit of the route's own
		}
		out.fail(r, err)
	case r.Context().Err() == nil:
		slog.WarnContext(r.Context(), "answer cut short", "route", e.name, "error", err)
		panic(http.ErrAbortHandler)
	case !e.route.Streams():
		panic(http.ErrAbortHandler)
	}
}

// unescapePathValues lets an id hold any character: chi leaves values escaped when a path has, say, %2F.
func unescapePathValues(r *http.Request) {
	for _, name := range chi.RouteContext(r.Context()).URLParams.Keys {
		if value, err := url.PathUnescape(r.PathValue(name)); err == nil {
			r.SetPathValue(name, value)
		}
	}
}

func (e *endpoint) bucketOf(keyless ratelimit.Rate) func(*http.Request) (ratelimit.Bucket, ratelimit.Rate) {
	return func(r *http.Request) (ratelimit.Bucket, ratelimit.Rate) {
		caller := route.CallerOf(r)
		switch {
		case caller.KeyID != "":
			return ratelimit.Bucket{Route: e.name, Caller: caller.KeyID}, caller.KeyLimit
		case keyless.Off():
			return ratelimit.Bucket{}, keyless
		}
		return ratelimit.Bucket{Route: e.name, Caller: caller.Address.String()}, keyless
	}
}

func (e *endpoint) tooManyRequests(w http.ResponseWriter, r *http.Request) {
	e.server.noteLimited(r)
	reply.Fail(w, r, rateLimited("too many requests"))
}

// rateLimited leaves Retry-After to the limiter's decision.
func rateLimited(what string) error {
	return &reply.Problem{Status: http.StatusTooManyRequests, Code: reply.CodeRateLimited, Message: what + "; wait for the seconds in Retry-After"}
}
