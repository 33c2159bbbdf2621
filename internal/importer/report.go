package importer

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Report says what an import did, or in a dry run would do.
type Report struct {
	Tally                 // of the files that were not imported before
	Files        int      // how many those are
	Imports      []int    // that the files belong to: a new one, and any that was resumed
	Known        []Known  // the other files
	Unused       []string // columns that nothing reads
	Absent       []string // optional columns of the mapping that a table lacks
	AssumedPoint bool     // numbers such as 1.234 were taken for decimals, with no other number to show it

	// Of the valid events, those that this run booked. Another run booked the rest.
	Counted, Duplicates int
	Erased, Refused     int // as in ledger.Result; the refused are among Rejected too
	Conflicts           int

	Disagreeing int      // orders on which two files disagree, settled as the request asked
	SharedIDs   []string // that several products of a catalog claim
	// Lacking products are on show and not in a catalog's files; a complete catalog hides them.
	// Returning ones were hidden in that way, and are in the files.
	Lacking, Returning int
}

// Known is a file whose bytes were imported before.
type Known struct {
	File   string
	Import int // 0 if it is given twice in this command
}

func (r *Report) include(f *file) {
	r.Files, r.Disagreeing = r.Files+1, r.Disagreeing+f.disagreeing
	r.add(&f.Tally)
	if f.columns == nil {
		return
	}
	r.AssumedPoint = r.AssumedPoint || f.assumedPoint
	r.Unused, r.Absent = appendNew(r.Unused, f.columns.Unused(f.ignores)...), appendNew(r.Absent, f.columns.Absent()...)
}

// ignores reports whether none of the file's valid events is of a kind that has the field.
func (f *file) ignores(field event.Field) bool {
	switch updates := f.Events[string(event.Updated)]; {
	case f.Events.Total() == 0 || field == event.ProductName:
		return false
	case field > event.ProductName:
		return updates == 0
	default:
		return updates == f.Events.Total() && !slices.Contains([]event.Field{event.ProductID, event.EventType, event.Currency}, field)
	}
}

func appendNew[T comparable](list []T, values ...T) []T {
	for _, v := range values {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

func (r *reading) report(p plan) Report {
	report := Report{Known: p.known, SharedIDs: r.catalog.shared}
	if r.completion != nil {
		report.Lacking = r.completion.lacking
	}
	for _, j := range p.jobs {
		if r.isCompletion(j) {
			report.Returning = r.completion.returning
		} else {
			report.include(j.file)
		}
		if j.importID != 0 {
			report.Imports = appendNew(report.Imports, j.importID)
		}
	}
	return report
}
