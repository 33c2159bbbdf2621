package main

import "sync"

// orders stands in for the shop's database: a table that is unique on product and user.
type orders struct {
	mu     sync.Mutex
	stock  int
	buyers map[string]bool
}

func (o *orders) has(user string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buyers[user]
}

func (o *orders) soldOut() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.buyers) >= o.stock
}

// place gives the user a unit, if one is left. Placing an order again changes nothing.
func (o *orders) place(user string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.buyers) < o.stock {
		o.buyers[user] = true
	}
}
