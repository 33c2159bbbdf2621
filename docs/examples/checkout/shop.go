package main

import (
	"html/template"
	"log"
	"net/http"
	"sync"
)

type shop struct {
	room  waitingRoom
	stock int

	// A real shop keeps this in its database: an orders table that is unique on product and user.
	mu     sync.Mutex
	buyers map[string]bool
}

func newShop(room waitingRoom, stock int) http.Handler {
	s := &shop{room: room, stock: stock, buyers: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /sign-in", signIn)
	mux.Handle("GET /drop", signedIn(s.sendToLine))
	mux.Handle("GET /checkout", signedIn(s.showCheckout))
	mux.Handle("POST /checkout", signedIn(s.placeOrder))
	return mux
}

// signIn believes whoever calls it. It stands in for the shop's own accounts.
func signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, r, "/drop", http.StatusSeeOther)
}

func signedIn(handle func(w http.ResponseWriter, r *http.Request, user string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("user")
		if err != nil || cookie.Value == "" {
			http.Error(w, "Please sign in.", http.StatusUnauthorized)
			return
		}
		handle(w, r, cookie.Value)
	}
}

func (s *shop) sendToLine(w http.ResponseWriter, r *http.Request, user string) {
	page, err := s.room.join(r.Context(), user)
	if err != nil {
		unavailable(w, err)
		return
	}
	http.Redirect(w, r, page, http.StatusSeeOther)
}

var checkoutPage = template.Must(template.New("").Parse(`<!doctype html><title>Checkout</title>
<form method="post" action="/checkout"><input type="hidden" name="pass" value="{{.}}"><button>Buy one</button></form>`))

func (s *shop) showCheckout(w http.ResponseWriter, r *http.Request, user string) {
	if s.check(w, r, user, false) {
		_ = checkoutPage.Execute(w, r.FormValue("pass")) // fails only if the buyer has gone
	}
}

func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request, user string) {
	// Look before consuming, or somebody else who has the link could use the pass up.
	if !s.check(w, r, user, false) || !s.check(w, r, user, true) {
		return
	}
	// A user may line up again once a ticket has ended, so the limit of one unit is the shop's to keep.
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.buyers[user]:
		http.Error(w, "You already have one.", http.StatusConflict)
	case len(s.buyers) >= s.stock:
		http.Error(w, "Sold out.", http.StatusGone)
	default:
		s.buyers[user] = true
		w.WriteHeader(http.StatusCreated)
		_, _ = w.Write([]byte("It is yours.\n"))
	}
}

// check answers the request itself unless the pass lets this user in. When in doubt it lets nobody in.
func (s *shop) check(w http.ResponseWriter, r *http.Request, user string, consume bool) bool {
	admitted, err := s.room.admits(r.Context(), user, r.FormValue("pass"), consume)
	if err != nil {
		unavailable(w, err)
		return false
	}
	if !admitted {
		http.Error(w, "It is not your turn. Join the line at /drop.", http.StatusForbidden)
	}
	return admitted
}

func unavailable(w http.ResponseWriter, err error) {
	log.Print(err)
	http.Error(w, "Please try again later.", http.StatusServiceUnavailable)
}
