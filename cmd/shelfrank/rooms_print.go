package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/shelfrank/shelfrank/internal/waitroom"
)

func printRooms(out io.Writer, format string, rooms []waitroom.Room) error {
	if format == "json" {
		return json.NewEncoder(out).Encode(rooms)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ROOM\tSTATE\tWAITING\tINSIDE\tCAPACITY\tADMITTED") // Flush returns a write's error
	for _, room := range rooms {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\n", room.Name, roomState(room), room.Waiting, room.Inside, room.Capacity, room.Admitted)
	}
	return table.Flush()
}

func printRoom(out io.Writer, format string, room waitroom.Room) error {
	if format == "json" {
		return json.NewEncoder(out).Encode(room)
	}
	var ended []string
	for _, reason := range slices.Sorted(maps.Keys(room.Ended)) {
		ended = append(ended, fmt.Sprintf("%d %s", room.Ended[reason], strings.ToLower(string(reason))))
	}
	_, err := fmt.Fprintf(out, `Room          %s (%s)
Waiting       %d of at most %d
Inside        %d of %d
Pace          %s (limit: %s)
So far        %d joined, %d admitted; ended: %s
Pass lasts    %d s
Grace period  %d s
Needs a user  %t
Redirects to  %s
Links back to %s
`, room.Name, roomState(room), room.Waiting, room.MaxWaiting, room.Inside, room.Capacity,
		roomPace(room.AdmittedPerSecond, "not measured"), roomPace(room.AdmitPerSecond, "none"),
		room.Joined, room.Admitted, cmp.Or(strings.Join(ended, ", "), "none"),
		room.PassSeconds, room.GraceSeconds, room.RequireUser, cmp.Or(room.RedirectURL, "nowhere"), cmp.Or(room.ShopLink(), "nowhere"))
	return err
}

func roomState(room waitroom.Room) string {
	var states []string
	if room.Closed {
		states = append(states, "closed")
	}
	if room.Paused {
		states = append(states, "paused")
	}
	if room.OpensAt != nil && room.OpensAt.After(time.Now()) {
		states = append(states, "opens "+room.OpensAt.Format(time.RFC3339))
	}
	return cmp.Or(strings.Join(states, ", "), "open")
}

func roomPace(perSecond *float64, absent string) string {
	if perSecond == nil {
		return absent
	}
	return fmt.Sprintf("%.4g a second", *perSecond)
}
