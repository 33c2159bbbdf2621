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

// onRequest is the group of the scenarios that run only when they are named.
const onRequest = "long"

var scenarios = []scenario{
	{"mix", "ingest", "a backlog of the real mix, beside Flink and a set-based upsert", (*bench).mix},
	{"visitors", "ingest", "the same with visitors and segments, beside Flink", (*bench).visitors},
	{"aged", "ingest", "the rate, the write-ahead log and the bytes stored after 10M events", (*bench).aged},
	{"formats", "ingest", "a backlog of the real mix in Avro and Protobuf, beside JSON", (*bench).formats},
	{"freshness", "ingest", "from produce to visible, at 20,000 events a second", (*bench).freshness},
	{"import-orders", "files", "import of a real shop's orders", (*bench).importOrders},
	{"import-views", "files", "import of 10M views", (*bench).importViews},
	{"import-xlsx", "files", "import of 1M order lines from a workbook, with its peak memory", (*bench).importWorkbook},
	{"import-parquet", "files", "import of 1M order lines from Parquet, with its peak memory", (*bench).importParquet},
	{"badges", "markets", "badges and histories under writes, and what one address can cost", (*bench).badges},
	{"memory", "markets", "each role's memory at 1M products and 1,000 views a second", (*bench).memory},
	{"segments", "markets", "cold pages of a market and a channel", (*bench).segments},
	{"features", "markets", "other boards, exports, rates, parents and order updates, small and large", (*bench).features},
	{"month", "boards", "the nightly month of 1M products, and that month under other weights", (*bench).month},
	{"category", "boards", "cold category pages of 1M products, under stock changes", (*bench).category},
	{"pages", "boards", "top-20 pages a second, with the limiter off and on", (*bench).pages},
	{"under-load", "boards", "a page's latency while 20,000 events a second are booked", (*bench).pagesUnderLoad},
	{"lists", "boards", "lists of 1M products and a year: folding, cold and warm pages, badges, cost and memory", (*bench).lists},
	{"feeds", "boards", "a feed of 1M products to Meilisearch, in full and after 1,000 changes", (*bench).feeds},
	{"frontdoor", "parts", "the limiter beside two libraries, and the key cache", (*bench).frontDoor},
	{"waitroom", "parts", "a waiting room of 100,000 tickets and 10,000 streams", (*bench).waitingRoom},
	{"aged-100m", onRequest, "aged, after 100M events", (*bench).aged100M},
}

func listScenarios(out io.Writer) {
	fmt.Fprintf(out, "%-15s %-8s %s\n", "SCENARIO", "GROUP", "MEASURES")
	for _, s := range scenarios {
		fmt.Fprintf(out, "%-15s %-8s %s\n", s.name, s.group, s.summary)
	}
}

// choose returns the scenarios that a list of names and groups stands for. The empty list stands for all but the long ones.
func choose(list string) (chosen []scenario, err error) {
	if list == "" {
		return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.group == onRequest }), nil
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
