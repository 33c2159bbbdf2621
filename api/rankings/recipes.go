package rankings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// listProblem turns the ledger's refusals into answers.
func listProblem(err error) error {
	if unknown, is := errors.AsType[ledger.NoSuchList](err); is {
		return reply.NotFound("%v", unknown)
	}
	if invalid, is := errors.AsType[ledger.Invalid](err); is {
		return reply.BadRequest("%v", invalid)
	}
	return err
}

// recipes reads the ledger, not the mirror, so that a change shows at once. So does recipe.
func (a *API) recipes(w http.ResponseWriter, r *http.Request) error {
	shop, err := a.boards.Mirror.Ledger.Definitions(r.Context())
	if err != nil {
		return err
	}
	return reply.Success(w, http.StatusOK, map[string]any{"content": shop.Lists})
}

func (a *API) recipe(w http.ResponseWriter, r *http.Request) error {
	shop, err := a.boards.Mirror.Ledger.Definitions(r.Context())
	if err != nil {
		return err
	}
	list, found := shop.Lists.Named(r.PathValue("name"))
	if !found {
		return listProblem(ledger.NoSuchList{Name: list.Name})
	}
	return reply.Success(w, http.StatusOK, list)
}

func (a *API) setList(w http.ResponseWriter, r *http.Request) error {
	change, err := readListChange(http.MaxBytesReader(w, r.Body, 16<<10), r.PathValue("name"))
	if err != nil {
		return reply.BadRequest("the body is not a list's recipe: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if a.boards.Mirror.State() == nil {
		return reply.ErrStarting
	}
	list, err := a.boards.Mirror.Ledger.SetList(r.Context(), r.PathValue("name"), change, actorOf(r))
	if err != nil {
		return listProblem(err)
	}
	return reply.Success(w, http.StatusOK, list)
}

func (a *API) deleteList(w http.ResponseWriter, r *http.Request) error {
	if a.boards.Mirror.State() == nil {
		return reply.ErrStarting
	}
	name := r.PathValue("name")
	if err := a.boards.Mirror.Ledger.DeleteList(r.Context(), name, actorOf(r)); err != nil {
		return listProblem(err)
	}
	_, builtIn := ranking.BuiltInLists.Named(name)
	return reply.Success(w, http.StatusOK, map[string]any{"name": name, "reset": builtIn})
}

// readListChange reads some or all of the fields of a recipe, as the API gives them.
func readListChange(body io.Reader, name string) (change ranking.ListChange, err error) {
	fields := struct {
		Name           string            `json:"name"`
		Weights        json.RawMessage   `json:"weights"`
		HalfLife       *ranking.HalfLife `json:"halfLife"`
		MinOrders      *int              `json:"minOrders"`
		LaunchedWithin *int              `json:"launchedWithin"`
		Borrow         *int              `json:"borrow"`
		CacheSeconds   *int64            `json:"cacheSeconds"`
		Private        *bool             `json:"private"`
	}{Name: name}
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&fields)
	switch mismatch, mismatched := errors.AsType[*json.UnmarshalTypeError](err); {
	case mismatched && mismatch.Field != "":
		return change, fmt.Errorf("%s cannot be this %s", mismatch.Field, mismatch.Value)
	case mismatched || errors.Is(err, io.EOF) || err == nil && decoder.More():
		return change, errors.New("it must be one JSON object")
	case err != nil:
		return change, err
	case fields.Name != name:
		return change, errors.New("its name is not the one in the path")
	}
	change = ranking.ListChange{MinOrders: fields.MinOrders, LaunchedWithin: fields.LaunchedWithin, Borrow: fields.Borrow, Private: fields.Private}
	if fields.HalfLife != nil {
		change.HalfLife = fields.HalfLife.String()
	}
	if fields.CacheSeconds != nil { // kept from overflowing into a time that is allowed
		change.Cache = new(time.Duration(min(max(*fields.CacheSeconds, -1), math.MaxInt32)) * time.Second)
	}
	if fields.Weights != nil {
		change.Weights, err = weightsText(fields.Weights)
	}
	return change, err
}

// weightsText turns an object of weights, or null for the shop's, into the text that the command line takes. Such a text is passed on as it is.
func weightsText(value json.RawMessage) (text string, err error) {
	if string(value) == "null" {
		return "shop", nil
	}
	if json.Unmarshal(value, &text) == nil && text != "" {
		return text, nil
	}
	var weights map[string]json.Number
	if json.Unmarshal(value, &weights) != nil || len(weights) == 0 {
		return "", errors.New(`weights must be an object such as {"order":1}, or null for the shop's`)
	}
	var parts []string
	for name, weight := range weights {
		parts = append(parts, name+"="+weight.String())
	}
	return strings.Join(parts, ","), nil
}
