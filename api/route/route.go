// Package route is what the API's server and its groups of handlers share:
// how a route is declared, and who is calling.
package route

import (
	"context"
	"net/http"
	"net/netip"
	"strings"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// MaxBodyBytes is the most of a body that the server lets any route read.
const MaxBodyBytes = 8 << 20

// Scope is what a key allows.
type Scope string

// The scopes. Admin includes the others; Read and Ingest do not include each other.
const (
	Public Scope = "public" // needs no key
	Read   Scope = "read"
	Ingest Scope = "ingest"
	Admin  Scope = "admin"
)

// Route is one endpoint. The server checks Scope before Handle runs, and
// passes an error from Handle to reply.Fail. Path parameters are read with Request.PathValue.
//
// An answer may take any time while its client keeps reading. An error after its first
// byte breaks the connection, so that a part is never taken for the whole.
type Route struct {
	Method  string
	Pattern string
	Scope   Scope
	Handle  Handler
	// NoDefaultLimit exempts the route from SHELFRANK_RATE_LIMIT. A page's own files need that, since one refusal leaves it blank.
	NoDefaultLimit bool
}

// Handler answers a request, or returns the error to answer with.
type Handler = func(http.ResponseWriter, *http.Request) error

// Streams reports whether the route is a GET of .../events: Server-Sent Events, which have no
// end of their own. The server ends their requests' contexts as soon as it begins to stop.
func (r Route) Streams() bool {
	return r.Method == http.MethodGet && strings.HasSuffix(r.Pattern, "/events")
}

// Caller is who sent a request.
type Caller struct {
	Key      string // the key's name for the record of changes, never the secret; empty without a key
	KeyID    string // unique, which a name is not
	KeyLimit ratelimit.Rate
	Scope    Scope      // empty without a key
	Address  netip.Addr // the client's, behind trusted proxies; for IPv6, the start of its /64
}

// Can reports whether the caller may do what needs scope.
func (c Caller) Can(scope Scope) bool { return scope == Public || c.Scope == scope || c.Scope == Admin }

// Require returns a 401 or a 403 unless the caller may do what, which needs scope.
func (c Caller) Require(scope Scope, what string) error {
	if c.Can(scope) {
		return nil
	}
	message := what + " needs a key with the scope " + string(scope)
	if c.Scope == "" {
		return reply.Unauthorized(message)
	}
	return &reply.Problem{Status: http.StatusForbidden, Code: "FORBIDDEN", Message: message}
}

type callerKey struct{}

// WithCaller returns a context that carries c.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// CallerOf returns the caller of r; the zero Caller has no key.
func CallerOf(r *http.Request) Caller {
	c, _ := r.Context().Value(callerKey{}).(Caller)
	return c
}
