package ratelimit

import "time"

const (
	logBytes   = 250 // a map slot, the caller's text and the log's header
	entryBytes = 32  // an entry and its share of the slice's spare room
)

// localLogs is this replica's own record of passed requests. When the current
// generation is full it becomes the previous one, so a flood of addresses
// pushes out only the callers that stayed away for a whole generation.
type localLogs struct {
	start             time.Time
	current, previous map[counter]*localLog
	bytes, maxBytes   int // of the current generation
}

type localLog struct {
	entries []localEntry
	count   int
}

type localEntry struct {
	at    time.Duration // since start, on the monotonic clock
	count int
}

func newLocalLogs(bytes int) *localLogs {
	return &localLogs{start: time.Now(), current: map[counter]*localLog{}, maxBytes: bytes / 2}
}

// settle decides the claim, unless Redis has, and records what it was granted.
// It returns how many callers it forgot to make room. Each of them gets a fresh allowance.
func (l *localLogs) settle(c *claim, instant time.Time) (forgotten int) {
	now := instant.Sub(l.start)
	if l.bytes > l.maxBytes {
		if !c.decided { // otherwise Redis remembers them
			forgotten = l.countedOnlyInPrevious(now)
		}
		l.current, l.previous, l.bytes = map[counter]*localLog{}, l.current, 0
	}
	log := l.find(c.counter)
	length := len(log.entries)
	for len(log.entries) > 0 && log.entries[0].at <= now-c.Window {
		log.count -= log.entries[0].count
		log.entries = log.entries[1:]
	}
	if !c.decided {
		c.room = max(c.Limit-log.count, 0)
	}
	if granted := c.granted(); granted > 0 {
		log.add(granted, now, c.grain())
	}
	if !c.decided {
		c.reset = log.entries[0].at + c.Window - now
	}
	l.bytes += (len(log.entries) - length) * entryBytes
	return forgotten
}

// countedOnlyInPrevious counts the logs that still hold a request in their window, and would be lost with the previous generation.
func (l *localLogs) countedOnlyInPrevious(now time.Duration) (logs int) {
	for key, log := range l.previous {
		if last := len(log.entries) - 1; last >= 0 && log.entries[last].at > now-key.Window && l.current[key] == nil {
			logs++
		}
	}
	return logs
}

func (l *localLogs) find(key counter) *localLog {
	log := l.current[key]
	if log == nil {
		if log = l.previous[key]; log == nil {
			log = &localLog{}
		}
		l.current[key] = log
		l.bytes += logBytes + len(log.entries)*entryBytes
	}
	return log
}

func (l *localLog) add(count int, now, grain time.Duration) {
	l.count += count
	if last := len(l.entries) - 1; last >= 0 && l.entries[last].at/grain == now/grain {
		l.entries[last] = localEntry{now, l.entries[last].count + count}
		return
	}
	l.entries = append(l.entries, localEntry{now, count})
}
