package main

import (
	"context"
	"log"
	"net/http"
	"net/url"
)

type shop struct {
	room   waitingRoom
	orders *orders
}

func newShop(room waitingRoom, stock int) http.Handler {
	s := &shop{room: room, orders: &orders{stock: stock, buyers: map[string]bool{}}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /sign-in", signIn)
	mux.Handle("GET /{$}", signedIn(s.showHome))
	mux.Handle("GET /drop", signedIn(s.sendToLine))
	mux.Handle("GET /checkout", signedIn(s.showCheckout))
	mux.Handle("POST /checkout", signedIn(s.placeOrder))
	return mux
}

// signIn believes whoever calls it. It stands in for the shop's own accounts.
func signIn(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: "user", Value: url.QueryEscape(r.FormValue("user")), HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, r, "/drop", http.StatusSeeOther)
}

func signedIn(handle func(w http.ResponseWriter, r *http.Request, user string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("user")
		if err != nil || cookie.Value == "" {
			show(w, http.StatusUnauthorized, page{Headline: "Please sign in", SignIn: true})
			return
		}
		handle(w, r, cookie.Value)
	}
}

// showHome is also the receipt, so reloading that is harmless.
func (s *shop) showHome(w http.ResponseWriter, _ *http.Request, user string) {
	switch {
	case s.orders.has(user):
		show(w, http.StatusOK, page{Headline: "It is yours"})
	case s.orders.soldOut():
		show(w, http.StatusOK, page{Headline: "Sold out"})
	default:
		show(w, http.StatusOK, page{Headline: "One for each buyer", LinkToLine: true})
	}
}

// canBuy keeps the limit of one unit. The room cannot, because a user may line up again once a ticket has ended.
func (s *shop) canBuy(user string) bool { return !s.orders.has(user) && !s.orders.soldOut() }

func (s *shop) sendToLine(w http.ResponseWriter, r *http.Request, user string) {
	if !s.canBuy(user) {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	waitingPage, err := s.room.join(r.Context(), user)
	if err != nil {
		unavailable(w, err)
		return
	}
	http.Redirect(w, r, waitingPage, http.StatusSeeOther)
}

func (s *shop) showCheckout(w http.ResponseWriter, r *http.Request, user string) {
	switch {
	case !s.checkPass(w, r, user):
	case s.canBuy(user):
		show(w, http.StatusOK, page{Headline: "Checkout", Pass: r.FormValue("pass")})
	default:
		s.finish(w, r)
	}
}

func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request, user string) {
	if s.checkPass(w, r, user) {
		// The order is saved before the pass is consumed, so a second click always finds one of the two.
		s.orders.place(user)
		s.finish(w, r)
	}
}

// checkPass answers the request itself unless the pass lets this user in. When in doubt it lets nobody in.
func (s *shop) checkPass(w http.ResponseWriter, r *http.Request, user string) bool {
	admitted, err := s.room.admits(r.Context(), user, r.FormValue("pass"))
	switch {
	case admitted:
	case !s.canBuy(user):
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case err != nil:
		unavailable(w, err)
	default:
		show(w, http.StatusForbidden, page{Headline: "It is not your turn", LinkToLine: true})
	}
	return admitted
}

// finish frees the buyer's slot and shows the result. A failure is only logged: the pass expires by itself.
func (s *shop) finish(w http.ResponseWriter, r *http.Request) {
	ctx := context.WithoutCancel(r.Context()) // a second click cancels the first request
	// Closing comes first, or the next buyer would be let into an empty shop.
	if s.orders.soldOut() {
		if err := s.room.close(ctx); err != nil {
			log.Print(err)
		}
	}
	if err := s.room.consume(ctx, r.FormValue("pass")); err != nil {
		log.Print(err)
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}
