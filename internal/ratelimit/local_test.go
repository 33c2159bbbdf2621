package ratelimit

import (
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestLocalLogAgreesWithAPlainList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := Rate{Limit: rapid.IntRange(1, 20).Draw(t, "limit"), Window: time.Minute}
		logs := newLocalLogs(localBytes)
		now := logs.start
		var times []time.Time
		for range 50 {
			now = now.Add(time.Duration(rapid.IntRange(0, 30).Draw(t, "pause")) * time.Second)
			for len(times) > 0 && now.Sub(times[0]) >= rate.Window {
				times = times[1:]
			}
			c := &claim{counter: counter{shopper, rate}, wanted: rapid.IntRange(1, 8).Draw(t, "wanted")}
			want := min(c.wanted, rate.Limit-len(times))
			for range want {
				times = append(times, now)
			}
			logs.settle(c, now)
			if reset := times[0].Add(rate.Window).Sub(now); c.granted() != want || c.reset != reset {
				t.Fatalf("granted %d until %s, want %d until %s", c.granted(), c.reset, want, reset)
			}
		}
	})
}

func TestFloodOfAddressesStaysBoundedAndSparesActiveCallers(t *testing.T) {
	logs := newLocalLogs(localBytes)
	granted := 0
	for i := range 150_000 {
		logs.settle(&claim{counter: counter{Bucket{Caller: strconv.Itoa(i)}, tenAnHour}, wanted: 1}, logs.start)
		if i%1000 == 0 {
			c := &claim{counter: counter{shopper, tenAnHour}, wanted: 1}
			logs.settle(c, logs.start)
			granted += c.granted()
		}
	}
	if held := len(logs.current) + len(logs.previous); held > localBytes/logBytes || granted != 10 {
		t.Errorf("%d logs are held and the active caller passed %d times", held, granted)
	}
}

func TestOnlyCallersThatGainAnAllowanceCountAsForgotten(t *testing.T) {
	for name, test := range map[string]struct {
		redisDecides bool
		pause        time.Duration
		wantAny      bool
	}{
		"without Redis":       {wantAny: true},
		"with Redis":          {redisDecides: true},
		"after their windows": {pause: time.Hour},
	} {
		logs, forgotten := newLocalLogs(20*logBytes), 0
		for i := range 100 {
			c := &claim{counter: counter{Bucket{Caller: strconv.Itoa(i)}, tenAnHour}, wanted: 1, decided: test.redisDecides, room: 10}
			forgotten += logs.settle(c, logs.start.Add(time.Duration(i)*test.pause))
		}
		want := 0
		if test.wantAny {
			want = 100 - len(logs.current) - len(logs.previous)
		}
		if forgotten != want || test.wantAny && want == 0 {
			t.Errorf("%s: %d callers were reported as forgotten, want %d", name, forgotten, want)
		}
	}
}
