package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

type scenario struct {
	name, group, summary string
	run                  func(*bench, context.Context) error
}

var scenarios = []scenario{
	{"views", "main", "a backlog of views, from Kafka to the visible board", (*bench).viewsBacklog},
	{"mix", "main", "a backlog of views, likes and orders with event ids", (*bench).mixBacklog},
	{"freshness", "main", "from produce to visible, at 20,000 events a second", (*bench).freshness},
	{"month", "main", "the nightly month of 1M products, and that month under other weights", (*bench).month},
	{"pages", "main", "top-20 pages a second, with the limiter off and on", (*bench).pages},
	{"under-load", "main", "a page's latency while 20,000 events a second are booked", (*bench).pagesUnderLoad},
	{"category", "main", "cold category pages of 1M products, under stock changes", (*bench).category},
	{"segments", "main", "booking, cold pages and memory with 1M products in 60 segments", (*bench).segments},
	{"import-orders", "main", "import of a real shop's orders", (*bench).importOrders},
	{"import-views", "main", "import of 10M views", (*bench).importViews},
	{"import-xlsx", "wide", "import of 1M order lines from a workbook, with its peak memory", (*bench).importWorkbook},
	{"import-parquet", "wide", "import of 1M order lines from Parquet, with its peak memory", (*bench).importParquet},
	{"shapes", "wide", "backlogs of uniform, long, hot, late, mixed and mapped events", (*bench).shapes},
	{"features", "wide", "start-up, ranks, export, trending, old days, workflows, verify and rebuild", (*bench).features},
	{"catalog", "wide", "catalog imports and updates", (*bench).catalog},
	{"backfill", "wide", "import of a year, with its weeks and months", (*bench).backfill},
	{"ingest", "wide", "events over HTTP", (*bench).ingest},
	{"event-cost", "wide", "the cost of an event against the day's board and the years stored", (*bench).eventCost},
	{"storage", "wide", "bytes for each event and product-day", (*bench).storage},
	{"sharing", "wide", "two consumers and two workers", (*bench).sharing},
	{"frontdoor", "parts", "the limiter beside two libraries, and the key cache", (*bench).frontDoor},
	{"waitroom", "parts", "a waiting room of 100,000 tickets and 10,000 streams", (*bench).waitingRoom},
}

func listScenarios(out io.Writer) {
	fmt.Fprintf(out, "%-15s %-6s %s\n", "SCENARIO", "GROUP", "MEASURES")
	for _, s := range scenarios {
		fmt.Fprintf(out, "%-15s %-6s %s\n", s.name, s.group, s.summary)
	}
}

// choose returns the scenarios that a list of names and groups stands for. The empty list stands for all.
func choose(list string) (chosen []scenario, err error) {
	if list == "" {
		return scenarios, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		named := slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.name != name && s.group != name })
		if len(named) == 0 {
			return nil, fmt.Errorf("%q is no scenario or group: see -list", name)
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}
