package main

import (
	"html/template"
	"log"
	"net/http"
)

// page is a headline, and at most one form.
type page struct {
	Headline   string
	SignIn     bool
	LinkToLine bool
	Pass       string // for the form that buys
}

var pageTemplate = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Headline}}</title>
<h1>{{.Headline}}</h1>
{{if .SignIn}}<form action="/sign-in"><label>User <input name="user" required></label> <button>Sign in</button></form>{{end}}
{{if .LinkToLine}}<a href="/drop">Join the line</a>{{end}}
{{if .Pass}}<form method="post" action="/checkout"><input type="hidden" name="pass" value="{{.Pass}}"><button>Buy one</button></form>{{end}}
`))

func show(w http.ResponseWriter, status int, p page) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, p) // fails only if the buyer has gone
}

func unavailable(w http.ResponseWriter, err error) {
	log.Print(err)
	show(w, http.StatusServiceUnavailable, page{Headline: "Please try again later"})
}
