package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

type ticket struct {
	Ticket, State, Pass string
	Position            int
	PassExpiresAt       time.Time
}

// visit is one buyer's time inside. The slot was certainly held from admitted until left.
type visit struct{ admitted, notified, left time.Time }

// letThrough streams every ticket from the first replica, and sends each buyer through the checkout.
func letThrough(ctx context.Context, p plan, tickets []string, first, second *replica) ([]visit, error) {
	visits := make([]visit, len(tickets))
	buyers, ctx := errgroup.WithContext(ctx)
	var opened sync.WaitGroup
	opening := make(chan struct{}, 64)
	for i, id := range tickets {
		opened.Add(1)
		opening <- struct{}{}
		buyers.Go(func() error {
			admitted, err := awaitAdmission(ctx, first, id, sync.OnceFunc(func() { <-opening; opened.Done() }))
			if err != nil {
				return err
			}
			visits[i] = visit{admitted: admitted.PassExpiresAt.Add(-passLife), notified: time.Now()}
			if i == len(tickets)/2 {
				second.kill()
			}
			time.Sleep(p.checkout)
			visits[i].left = time.Now()
			// Finishing goes to the second replica while it lives, so that it is admitting when it dies.
			if second.call(ctx, http.MethodDelete, "/tickets/"+id, nil, nil) == nil {
				return nil
			}
			return first.call(ctx, http.MethodDelete, "/tickets/"+id, nil, nil)
		})
	}
	opened.Wait()
	buyers.Go(func() error {
		fmt.Printf("%d streams are open on the first replica\n", len(tickets))
		return first.call(ctx, http.MethodPatch, "", map[string]any{"paused": false}, nil)
	})
	return visits, buyers.Wait()
}

func awaitAdmission(ctx context.Context, r *replica, id string, opened func()) (ticket, error) {
	defer opened()
	response, err := r.send(ctx, http.MethodGet, "/tickets/"+id+"/events", nil)
	if err != nil {
		return ticket{}, err
	}
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data: "))
		if !isData {
			continue
		}
		opened()
		var state ticket
		if err := json.Unmarshal(data, &state); err != nil || state.State == "ADMITTED" {
			return state, err
		}
	}
	return ticket{}, errors.Join(errors.New("a stream ended before its ticket was admitted"), lines.Err())
}

// checkRules prints what the buyers saw, and returns an error if a rule of the room was broken.
func checkRules(p plan, visits []visit) error {
	var delays []time.Duration
	var arrivals, departures []time.Time
	for _, v := range visits {
		delays = append(delays, v.notified.Sub(v.admitted))
		// Admissions are known to the millisecond, so departures are compared at the same grain.
		arrivals, departures = append(arrivals, v.admitted), append(departures, v.left.Truncate(time.Millisecond))
	}
	inOrder := slices.IsSortedFunc(arrivals, time.Time.Compare)
	slices.SortFunc(arrivals, time.Time.Compare)
	slices.SortFunc(departures, time.Time.Compare)

	var mostInside, mostInASecond, gone, secondStart int
	for i, arrival := range arrivals {
		for gone < len(departures) && !departures[gone].After(arrival) {
			gone++
		}
		for arrival.Sub(arrivals[secondStart]) >= time.Second {
			secondStart++
		}
		mostInside, mostInASecond = max(mostInside, i+1-gone), max(mostInASecond, i+1-secondStart)
	}
	fmt.Printf("admission to event: p50 %s, p99 %s, longest %s\n", percentile(delays, 50), percentile(delays, 99), percentile(delays, 100))
	fmt.Printf("with the second replica killed half way: at most %d of %d inside, at most %d of %d in a second, in order: %t\n",
		mostInside, p.capacity, mostInASecond, p.rate, inOrder)
	if mostInside > p.capacity || mostInASecond > p.rate || !inOrder {
		return errors.New("the room broke its rules")
	}
	return nil
}
