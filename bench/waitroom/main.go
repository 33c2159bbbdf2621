// Command waitroom measures a waiting room on two real `shelfrank api` processes.
//
// It fills a line, holds streams open on the first replica, lets the streaming buyers through, and
// kills the second replica half way. It needs a migrated database in SHELFRANK_DATABASE_URL, Redis in
// SHELFRANK_REDIS_URL on this machine's clock, SHELFRANK_TIMEZONE, and more open files than streams.
//
//	go run ./bench/waitroom -shelfrank bin/shelfrank
//
// It exits with 1 if capacity, pace or order was broken.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
)

type plan struct {
	binary                           string
	tickets, streams, capacity, rate int
	checkout                         time.Duration
}

// passLife is the room's pass and grace time. It outlasts a run, so that no ticket ends by the clock.
const passLife = time.Hour

func main() {
	var p plan
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Measures a waiting room on two `shelfrank api` processes, and kills one half way.\n"+
			"Set SHELFRANK_DATABASE_URL (migrated), SHELFRANK_REDIS_URL and SHELFRANK_TIMEZONE.")
		flag.PrintDefaults()
	}
	flag.StringVar(&p.binary, "shelfrank", "bin/shelfrank", "the binary to measure")
	flag.IntVar(&p.tickets, "tickets", 100_000, "tickets in the line")
	flag.IntVar(&p.streams, "streams", 10_000, "tickets at the front that hold a stream open, and are all let in")
	flag.IntVar(&p.capacity, "capacity", 100, "the room's capacity")
	flag.IntVar(&p.rate, "rate", 200, "the room's admitPerSecond")
	flag.DurationVar(&p.checkout, "checkout", 400*time.Millisecond, "how long a buyer holds a slot")
	flag.Parse()
	if p.streams < 2 || p.tickets < p.streams {
		fmt.Fprintln(os.Stderr, "-streams must be between 2 and -tickets")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, p)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, p plan) (err error) {
	room, key := "bench-"+rand.Text()[:8], rand.Text()
	first, err := startReplica(ctx, p.binary, room, key)
	if err != nil {
		return err
	}
	defer first.kill()
	second, err := startReplica(ctx, p.binary, room, key)
	if err != nil {
		return err
	}
	defer second.kill()

	if err := first.call(ctx, http.MethodPut, "", map[string]any{
		"capacity": p.capacity, "admitPerSecond": p.rate, "maxWaiting": p.tickets + 1, "paused": true,
		"passSeconds": passLife.Seconds(), "graceSeconds": passLife.Seconds(),
	}, nil); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, first.call(context.WithoutCancel(ctx), http.MethodDelete, "", nil, nil))
	}()

	front, err := fillLine(ctx, p, first, second)
	if err != nil {
		return err
	}
	visits, err := letThrough(ctx, p, front, first, second)
	if err != nil {
		return err
	}
	fmt.Printf("first replica's peak resident memory: %s\n", report.Megabytes(rig.PeakMemory(first.pid)))
	return checkRules(p, visits)
}

// fillLine returns the tickets that will stream, in the order of the line.
func fillLine(ctx context.Context, p plan, replicas ...*replica) ([]string, error) {
	if err := probe(ctx, replicas[0]); err != nil {
		return nil, err
	}
	line := make([]string, p.tickets)
	began := time.Now()
	joins, joinCtx := errgroup.WithContext(ctx)
	joins.SetLimit(32)
	for i := range p.tickets {
		joins.Go(func() error {
			var joined ticket
			if err := replicas[i%len(replicas)].call(joinCtx, http.MethodPost, "/tickets", nil, &joined); err != nil {
				return err
			}
			line[joined.Position-1] = joined.Ticket
			return nil
		})
	}
	if err := joins.Wait(); err != nil {
		return nil, err
	}
	if slices.Contains(line, "") {
		return nil, errors.New("two tickets were given one position")
	}
	fmt.Printf("%d tickets joined over two replicas, %.0f a second\n", p.tickets, float64(p.tickets)/time.Since(began).Seconds())
	return line[:p.streams], probe(ctx, replicas[0])
}

// probe times a join and a poll at the end of the line, and leaves the line as it was.
func probe(ctx context.Context, r *replica) error {
	var joins, polls []time.Duration
	var last ticket
	for range 500 {
		began := time.Now()
		if err := r.call(ctx, http.MethodPost, "/tickets", nil, &last); err != nil {
			return err
		}
		joined := time.Now()
		if err := r.call(ctx, http.MethodGet, "/tickets/"+last.Ticket, nil, nil); err != nil {
			return err
		}
		joins, polls = append(joins, joined.Sub(began)), append(polls, time.Since(joined))
		if err := r.call(ctx, http.MethodDelete, "/tickets/"+last.Ticket, nil, nil); err != nil {
			return err
		}
	}
	fmt.Printf("with %d ahead: median join %s, median position %s\n", last.Position-1, percentile(joins, 50), percentile(polls, 50))
	return nil
}

func percentile(samples []time.Duration, percent int) time.Duration {
	return report.Quantile(samples, float64(percent)/100).Round(time.Microsecond)
}
