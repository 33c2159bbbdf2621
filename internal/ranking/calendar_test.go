package ranking

import (
	"fmt"
	"testing"
	"time"
)

func calendar(t *testing.T, zone string) Calendar {
	t.Helper()
	c, err := NewCalendar(zone)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Past the end of a zone's table, which for the embedded ones is years ago, Go works offsets out
// from a rule and reports each new year in UTC as a bound of the zone.
func TestAnHourLastsForAsLongAsTheClockShowsIt(t *testing.T) {
	for _, zone := range []string{"UTC", "America/New_York", "America/Santiago", "Asia/Kathmandu", "America/St_Johns", "Australia/Adelaide", "Australia/Lord_Howe"} {
		c := calendar(t, zone)
		for _, year := range []int{2026, 2092} {
			var (
				shown string
				hour  Hour
			)
			for at := time.Date(year, 1, 5, 0, 0, 0, 0, c.Zone); at.Before(time.Date(year+1, 1, 5, 0, 0, 0, 0, c.Zone)); at = at.Add(15 * time.Minute) {
				if clock := at.Format("02 15 -0700"); clock != shown {
					if before := c.HourBefore(Hour(at.Unix())); hour != 0 && before != hour {
						t.Fatalf("%s: the hour before %s starts at %s", zone, at, c.Start(before))
					}
					shown, hour = clock, Hour(at.Unix())
				}
				if got := c.Hour(at); got != hour {
					t.Fatalf("%s: %s is in the hour from %s, want %s", zone, at, c.Start(got), c.Start(hour))
				}
			}
		}
	}
}

func TestClockTimesAroundAChangeOfOffset(t *testing.T) {
	for _, c := range [][3]string{
		{"America/New_York", "2026-11-01 01:30:00", "2026-11-01T01:30:00-04:00"},
		{"America/New_York", "2026-11-01 02:00:00", "2026-11-01T02:00:00-05:00"},
		{"America/New_York", "2026-03-08 02:30:00", "2026-03-08T03:30:00-04:00"},
		{"Europe/Berlin", "2026-10-25 02:30:00", "2026-10-25T02:30:00+02:00"},
		{"Europe/Berlin", "2026-03-29 02:30:00", "2026-03-29T03:30:00+02:00"},
		{"America/Santiago", "2026-09-06 00:00:00", "2026-09-06T01:00:00-03:00"},
		{"Pacific/Auckland", "2026-04-05 02:30:00", "2026-04-05T02:30:00+13:00"},
	} {
		shop := calendar(t, c[0])
		clock, _ := time.Parse(time.DateTime, c[1])
		if got := shop.Instant(clock).In(shop.Zone).Format(time.RFC3339); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestOnlyNamedZonesAreCalendars(t *testing.T) {
	for _, zone := range []string{"", "Local", "+09:00", "Europe/Nowhere"} {
		if _, err := NewCalendar(zone); err == nil {
			t.Errorf("%q was accepted", zone)
		}
	}
}

func TestSpansOfPeriods(t *testing.T) {
	date, err := ParseDay("20280301")
	if err != nil {
		t.Fatal(err)
	}
	for period, want := range map[Period]string{
		Daily:      "{2028-03-01 2028-03-01} {2028-02-29 2028-02-29}",
		Weekly:     "{2028-02-24 2028-03-01} {2028-02-17 2028-02-23}",
		Monthly:    "{2028-03-01 2028-03-31} {2028-02-01 2028-02-29}",
		Last30Days: "{2028-02-01 2028-03-01} {2028-01-02 2028-01-31}",
	} {
		if got := fmt.Sprint(period.Span(date), period.On(date).Before(Calendar{}).Span); got != want {
			t.Errorf("%s: got %s, want %s", period, got, want)
		}
	}
	for _, text := range []string{"", "2026-02-29", "2026-4-15", "1999-12-31", "2026041", "2026-04-15T00:00"} {
		if day, err := ParseDay(text); err == nil {
			t.Errorf("%q was read as %s", text, day)
		}
	}
}
