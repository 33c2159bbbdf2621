package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/keys"
)

// authorize puts the caller in the context, if it has the route's scope.
func (e *endpoint) authorize(next http.Handler) http.Handler {
	// Pages stay open: they hold nothing until they call the API, and a browser sends them no key.
	closed := e.server.settings.RequireKey && strings.HasPrefix(e.route.Pattern, "/api/")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := e.server.identify(w, r)
		if err == nil && closed && caller.KeyID == "" {
			err = reply.Unauthorized("every request needs a key, as Authorization: Bearer KEY")
		}
		if err == nil {
			err = caller.Require(e.route.Scope, e.name)
		}
		if err != nil {
			reply.Fail(w, r, err)
			return
		}
		*r = *r.WithContext(route.WithCaller(r.Context(), caller)) // r is chi's copy, so it needs no other
		next.ServeHTTP(w, r)
	})
}

// identify refuses a bad key even where none is needed, so that its owner finds out.
func (s *Server) identify(w http.ResponseWriter, r *http.Request) (route.Caller, error) {
	caller := route.Caller{Address: s.proxies.Client(r)}
	given := r.Header["Authorization"]
	if len(given) == 0 {
		return caller, nil
	}
	scheme, secret, _ := strings.Cut(given[0], " ")
	if secret = strings.TrimSpace(secret); len(given) > 1 || !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return caller, reply.Unauthorized("send the key as Authorization: Bearer KEY")
	}

	key, err := s.keys.Verify(r.Context(), secret, caller.Address)
	if throttled, is := errors.AsType[*keys.ThrottledError](err); is {
		throttled.SetHeaders(w.Header())
		return caller, rateLimited(throttled.Error())
	}
	switch {
	case errors.Is(err, keys.ErrUnknown):
		return caller, reply.Unauthorized("the key is unknown")
	case err != nil:
		return caller, reply.Unavailable("the key cannot be checked right now") // the verifier has reported why
	}
	if state := key.State(); state != keys.Active {
		return caller, reply.Unauthorized("the key is " + string(state))
	}
	caller.Key, caller.KeyID, caller.Scope = cmp.Or(key.Name, key.ID), key.ID, route.Scope(key.Scope)
	caller.KeyLimit = *cmp.Or(key.Limit, &s.settings.KeyRateLimit)
	return caller, nil
}
