package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func printImport(out io.Writer, report importer.Report, q importer.Request, calendar ranking.Calendar) {
	const listed = 5
	for _, known := range report.Known[:min(len(report.Known), listed)] {
		if known.Import == 0 {
			fmt.Fprintf(out, "%s has the same bytes as another of these files, and is skipped.\n", known.File)
		} else {
			fmt.Fprintf(out, "%s was already imported, by import %d, and is skipped.\n", known.File, known.Import)
		}
	}
	if more := len(report.Known) - listed; more > 0 {
		fmt.Fprintf(out, "So are %d more files.\n", more)
	}
	if report.Files == 0 {
		printKnownOnly(out, report, q)
		return
	}

	title, valid := "Dry run, nothing booked", report.Events.Total()
	if !q.DryRun {
		var ids []string
		for _, id := range report.Imports {
			ids = append(ids, strconv.Itoa(id))
		}
		title = "Import " + strings.Join(ids, " and ")
	}
	fmt.Fprintf(out, "%s: %s", title, counted(report.Files, "file"))
	if valid > 0 && q.Kind == importer.Events {
		fmt.Fprintf(out, ", from %s to %s", calendar.Day(report.Times.First), calendar.Day(report.Times.Last))
	}
	fmt.Fprintln(out)
	if q.DryRun {
		printCount(out, valid, "would be counted, less any duplicates of earlier events")
	} else {
		printCount(out, report.Counted, "counted")
		printCount(out, report.Duplicates, "skipped as duplicate")
		if report.Erased > 0 {
			printCount(out, report.Erased, "skipped: a like of an erased user")
		}
		if earlier := valid - report.Counted - report.Duplicates - report.Erased - report.Refused; earlier > 0 {
			printCount(out, earlier, "booked by another run of this import")
		}
	}
	printFindings(out, report)
	printCatalog(out, report, q)
	if orders := counted(report.Disagreeing, "order"); report.Disagreeing > 0 && q.Settlement == importer.Replace {
		fmt.Fprintf(out, "Files disagree on %s; the later file stands.\n", orders)
	} else if report.Disagreeing > 0 && q.Settlement == importer.Keep {
		fmt.Fprintf(out, "Files disagree on %s; of each product the earlier sale stands, then the larger.\n", orders)
	}
	if report.Conflicts > 0 {
		fmt.Fprintf(out, "%s differed from what was known of the same order and product; the earlier or larger stands.\n", counted(report.Conflicts, "order line"))
	}
	if len(report.Examples) > 0 {
		fmt.Fprintln(out, "\nRejected rows:")
		for _, rejection := range report.Examples {
			fmt.Fprintln(out, " ", rejection)
		}
		if report.Rejected.Total() > len(report.Examples) && !q.DryRun {
			fmt.Fprintln(out, "  For all of them: shelfrank dead-letters list")
		}
	}
}

// printKnownOnly is for an import of which every file was imported before.
func printKnownOnly(out io.Writer, report importer.Report, q importer.Request) {
	printCatalog(out, report, q)
	if len(report.Imports) > 0 {
		fmt.Fprintf(out, "That is import %d.\n", report.Imports[0])
	} else {
		fmt.Fprintln(out, "Nothing changed.")
	}
	if q.Settlement == importer.Replace {
		fmt.Fprintln(out, "To let a file that was imported replace orders, first undo its import.")
	}
}

func printCatalog(out io.Writer, report importer.Report, q importer.Request) {
	switch products := counted(report.Lacking, "product"); {
	case report.Lacking == 0:
	case !q.Complete:
		fmt.Fprintf(out, "Not in these files: %s on show, which --complete hides.\n", products)
	case q.DryRun:
		fmt.Fprintf(out, "Not in these files, and would be hidden: %s.\n", products)
	default:
		fmt.Fprintf(out, "Not in these files, and hidden: %s.\n", products)
	}
	if report.Returning > 0 {
		fmt.Fprintf(out, "Back in the catalog: %s that --complete had hidden.\n", counted(report.Returning, "product"))
	}
}

func printFindings(out io.Writer, report importer.Report) {
	printCount(out, report.Rejected.Total(), "rejected")
	for _, reason := range byCount(report.Rejected) {
		fmt.Fprintf(out, "%15d  %s\n", report.Rejected[reason], reason)
	}
	for _, reason := range byCount(report.Skipped) {
		printCount(out, report.Skipped[reason], "skipped: "+reason)
	}
	var types []string
	for _, name := range byCount(report.Events) {
		types = append(types, fmt.Sprintf("%d %s", report.Events[name], name))
	}
	if types != nil {
		fmt.Fprintf(out, "By type: %s.\n", strings.Join(types, ", "))
	}
	printSegments(out, report)
	if report.Free > 0 {
		fmt.Fprintf(out, "Priced 0: %s, which --skip-free leaves out.\n", counted(report.Free, "order row"))
	}
	for _, note := range byCount(report.Notes) {
		fmt.Fprintf(out, "%s %s.\n", counted(report.Notes[note], "row"), note)
	}
	if len(report.SharedIDs) > 0 {
		fmt.Fprintf(out, "Claimed by several products: %s. The last on show has the id, or else the last.\n", someOf(report.SharedIDs))
	}
	if report.AssumedPoint {
		fmt.Fprintln(out, "Numbers such as 1.234 were read as decimals. If the point parts thousands, pass --decimal comma.")
	}
	if report.BadNames > 0 {
		fmt.Fprintf(out, "Passed over: %s, too long, with a NUL byte or not UTF-8 (see --encoding). Their rows count.\n", counted(report.BadNames, "product name"))
	}
	if len(report.Unused) == 0 {
		return
	}
	fmt.Fprintf(out, "Columns not read: %s.\n", someOf(report.Unused))
	if len(report.Absent) > 0 { // they may be there under other headers
		fmt.Fprintf(out, "Columns not found: %s.\n", someOf(report.Absent))
	}
	if at := slices.IndexFunc(report.Unused, func(name string) bool { return mapping.HeaderKey(name) == "discount" }); at >= 0 {
		fmt.Fprintf(out, "No discount is taken off. If it is an amount and no rate, pass --column discount=%q.\n", report.Unused[at])
	}
}

// someOf spells a list, or the start of a long one.
func someOf(names []string) string {
	if len(names) > 8 {
		return fmt.Sprintf("%.40q and %d more", names[:6], len(names)-6)
	}
	return fmt.Sprintf("%.40q", names)
}

// printSegments names the most frequent values of each name.
func printSegments(out io.Writer, report importer.Report) {
	const listed = 8
	names := report.Segments.ByName()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var parts []string
		values, without := byCount(names[name]), report.Events.Total()-names[name].Total()
		for _, value := range values[:min(len(values), listed)] {
			parts = append(parts, fmt.Sprintf("%d %s", names[name][value], value))
		}
		if len(values) > listed {
			parts = append(parts, "and "+counted(len(values)-listed, "more value"))
		}
		fmt.Fprintf(out, "By %s: %s", name, strings.Join(parts, ", "))
		if len(report.Segments) > ranking.MaxCombinations {
			fmt.Fprintf(out, "; past the limit of %d combinations", ranking.MaxCombinations)
		} else if without > 0 {
			fmt.Fprintf(out, "; %d without one", without)
		}
		fmt.Fprintln(out, ".")
	}
}

func printCount(out io.Writer, count int, what string) { fmt.Fprintf(out, "%11d  %s\n", count, what) }

func byCount(counter importer.Counter) []string {
	return slices.SortedFunc(maps.Keys(counter), func(a, b string) int { return cmp.Or(counter[b]-counter[a], strings.Compare(a, b)) })
}

// counted spells "1 file" or "2 files".
