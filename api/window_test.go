package api_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// A minute lasts two seconds here. Each answer is judged by when its request was really
// under way, so a slow machine makes the test less sharp, but never makes it fail.
func TestTheWindowSlidesOverTwoReplicas(t *testing.T) {
	t.Parallel()
	const limit, minute, second = 10, 2 * time.Second, 2 * time.Second / 60
	s := testenv.Deploy(t, "SHELFRANK_RATE_LIMIT=10/2s", "SHELFRANK_TRUSTED_PROXIES=127.0.0.1")
	s.Run("migrate")
	replicas := []*testenv.Process{s.ReadyAPI(), s.ReadyAPI()}
	steady := make([]time.Duration, 36)
	for i := range steady {
		steady[i] = time.Duration(i) * 5 * second
	}

	for _, c := range []struct {
		name, address string
		times         []time.Duration
	}{
		{"ten at second 59 and ten at the next second 1", "198.51.100.1", slices.Concat(
			slices.Repeat([]time.Duration{59 * second}, 10), slices.Repeat([]time.Duration{61 * second}, 10))},
		{"a steady 12 a minute", "198.51.100.2", steady},
	} {
		type span struct{ sent, answered time.Time }
		var passed []span
		start := time.Now().Truncate(minute).Add(minute)
		for i, at := range c.times {
			time.Sleep(time.Until(start.Add(at)))
			sent := time.Now()
			refused := replicas[i%2].Get(product+"1", "", "X-Forwarded-For", c.address).Status == http.StatusTooManyRequests
			answered := time.Now()
			var surely, possibly int // passed within the minute before this request
			for _, earlier := range passed {
				if answered.Sub(earlier.sent) < minute {
					surely++
				}
				if sent.Sub(earlier.answered) <= minute {
					possibly++
				}
			}
			if refused && possibly < limit || !refused && surely >= limit {
				t.Errorf("%s: request %d: refused is %t, with %d to %d in the window", c.name, i, refused, surely, possibly)
			}
			if !refused {
				passed = append(passed, span{sent, answered})
			}
		}
		t.Logf("%s: %d of %d passed", c.name, len(passed), len(c.times))
	}
}
