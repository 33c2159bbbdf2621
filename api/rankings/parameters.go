package rankings

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	defaultSize = 20
	maxSize     = 100
)

// The groups of parameters that several routes take.
var (
	timeParameters   = []string{"period", "date", "hour", "from", "to"}
	filterParameters = []string{"by", "category", "brand", "segment", "variants", "include"}
	pageParameters   = slices.Concat(filterParameters, []string{"page", "size", "format"})
)

type parameters struct{ url.Values }

// readParameters refuses what would otherwise be ignored, such as a misspelt filter.
func readParameters(query string, known []string) (parameters, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		return parameters{}, reply.BadRequest("the query string is not valid: %v", err)
	}
	for name, given := range values {
		switch {
		case !slices.Contains(known, name):
			return parameters{}, reply.BadRequest("%.40q is not a parameter here; these are: %s", name, strings.Join(known, ", "))
		case len(given) > 1 && name != "productId" && name != "segment":
			return parameters{}, reply.BadRequest("%s is given more than once", name)
		case slices.Contains(given, ""):
			return parameters{}, reply.BadRequest("%s is empty", name)
		}
	}
	return parameters{values}, nil
}

// query returns the board or list that p names, if the caller may see it.
func (a *API) query(req request, p parameters) (boards.Query, error) {
	if p.Has("list") {
		if err := mayRead(req, p.Get("list")); err != nil {
			return boards.Query{}, err
		}
	}
	fill, err := p.flag("fill", true)
	if err != nil {
		return boards.Query{}, err
	}
	q, err := boards.Request{
		Period: p.Get("period"), Date: p.Get("date"), Hour: p.Get("hour"), From: p.Get("from"), To: p.Get("to"),
		By: p.Get("by"), Category: p.Get("category"), Brand: p.Get("brand"), Include: p.Get("include"), Weights: p.Get("weights"),
		Segments: p.Values["segment"], Variants: p.Get("variants"), List: p.Get("list"), NoFill: !fill,
	}.Query(req.state, a.boards.Mirror.Ledger.Calendar, req.now)
	if err != nil {
		return q, reply.BadRequest("%v", err)
	}
	if err := a.maySee(req.caller, q.Segment); err != nil {
		return q, err
	}
	switch {
	case q.Weights != "":
		return q, req.caller.Require(route.Admin, "weights")
	case q.By != ranking.ByScore:
		return q, req.caller.Require(route.Read, "by="+string(q.By))
	case q.Period == ranking.Custom:
		return q, req.caller.Require(route.Read, "a span with from and to")
	case p.Has("list") && p.Has("date"):
		return q, req.caller.Require(route.Read, "the date of a list")
	case q.Include != boards.Listed:
		return q, req.caller.Require(route.Read, "include="+string(q.Include))
	}
	return q, nil
}

// maySee returns a 401 or a 403 if the filter has a name that is not public, and the caller no read key.
func (a *API) maySee(caller route.Caller, segment ranking.Filter) error {
	for label := range segment.Labels() {
		if !slices.Contains(a.settings.PublicSegments, label.Name) {
			return caller.Require(route.Read, "a segment by "+label.Name)
		}
	}
	return nil
}

type paging struct {
	page, size int
	csv        bool
}

func (p parameters) paging() (result paging, err error) {
	if result.page, err = p.number("page", 0, 0, math.MaxInt32); err != nil {
		return result, err
	}
	if result.size, err = p.number("size", defaultSize, 1, maxSize); err != nil {
		return result, err
	}
	switch strings.ToLower(p.Get("format")) {
	case "", "json":
	case "csv":
		result.csv = true
	default:
		return result, reply.BadRequest("format must be json or csv")
	}
	return result, nil
}

func (p parameters) flag(name string, fallback bool) (bool, error) {
	switch strings.ToLower(p.Get(name)) {
	case "":
		return fallback, nil
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, reply.BadRequest("%s must be true or false", name)
}

func (p parameters) number(name string, fallback, least, most int) (int, error) {
	if !p.Has(name) {
		return fallback, nil
	}
	n, err := strconv.Atoi(p.Get(name))
	if err != nil || n < least || n > most {
		return 0, reply.BadRequest("%s must be between %d and %d", name, least, most)
	}
	return n, nil
}

// optionalNumber returns a number from 0 to most, or nil if it is not given.
func (p parameters) optionalNumber(name string, most int) (*int, error) {
	if !p.Has(name) {
		return nil, nil
	}
	n, err := p.number(name, 0, 0, most)
	return &n, err
}
