package ratelimit

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// Middleware limits the requests that pass through it. classify names a
// request's bucket and rate; refuse writes the 429, whose headers are already set.
func (l *Limiter) Middleware(classify func(*http.Request) (Bucket, Rate), refuse http.HandlerFunc) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			decision := l.Allow(classify(r))
			// A shared cache may keep any other answer, and would show one caller's count to the next.
			if !decision.Allowed || len(r.Header["Authorization"]) > 0 {
				decision.SetHeaders(w.Header())
			}
			if !decision.Allowed {
				refuse(w, r)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// SetHeaders tells the caller where it stands, and after a refusal when to come back.
func (d Decision) SetHeaders(header http.Header) {
	if d.Rate.Off() {
		return
	}
	reset := wholeSeconds(d.Reset)
	header.Set("RateLimit-Limit", strconv.Itoa(d.Rate.Limit))
	header.Set("RateLimit-Remaining", strconv.Itoa(d.Remaining))
	header.Set("RateLimit-Reset", reset)
	if !d.Allowed {
		header.Set("Retry-After", reset)
		header.Set("RateLimit", `"default";r=0;t=`+reset)
		header.Set("RateLimit-Policy", fmt.Sprintf(`"default";q=%d;w=%s`, d.Rate.Limit, wholeSeconds(d.Rate.Window)))
	}
}

// wholeSeconds rounds up, so that a caller who waits as told finds room.
func wholeSeconds(d time.Duration) string {
	return strconv.FormatInt(int64((d+time.Second-1)/time.Second), 10)
}
