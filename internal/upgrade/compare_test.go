package upgrade_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
)

// strictness is how much of a released answer must stay. Fields and columns may always be added.
type strictness int

const (
	statusOnly strictness = iota
	sameFields            // every field with its type, and every column in its place
	sameValues
)

var (
	// changingFields are compared only by type, since they hold the time of a build or a message for people.
	changingFields = []string{"aggregatedAt", "message"}
	// passingLists may be empty or not, depending on the moment.
	passingLists = []string{".waiting[]"}
)

// compareJSON lists what today's document has lost of the released one.
func compareJSON(released, today string, level strictness) []string {
	var documents [2]any
	for i, text := range []string{released, today} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&documents[i]); err != nil {
			return []string{fmt.Sprintf("not JSON: %v", err)}
		}
	}
	if faults := compareFields(documents[0], documents[1]); len(faults) > 0 || level < sameValues {
		return faults
	}
	return compareValues("", documents[0], documents[1])
}

func compareFields(released, today any) (faults []string) {
	was, is := map[string]string{}, map[string]string{}
	collectTypes("", released, was)
	collectTypes("", today, is)
	for _, path := range slices.Sorted(maps.Keys(was)) {
		kind, found := is[path]
		passing := slices.ContainsFunc(passingLists, func(list string) bool { return strings.HasPrefix(path, list) })
		if !found && !passing {
			faults = append(faults, path+" is missing")
		} else if kind != "" && was[path] != "" && kind != was[path] {
			faults = append(faults, fmt.Sprintf("%s was a %s and is a %s", path, was[path], kind))
		}
	}
	return faults
}

// collectTypes notes the type at each path. The items of an array share a path, and null has the empty type.
func collectTypes(path string, value any, types map[string]string) {
	if value != nil {
		types[path] = fmt.Sprintf("%T", value)
	} else if _, found := types[path]; !found {
		types[path] = ""
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			collectTypes(path+"."+name, field, types)
		}
	case []any:
		for _, item := range value {
			collectTypes(path+"[]", item, types)
		}
	}
}

func compareValues(path string, released, today any) (faults []string) {
	switch was := released.(type) {
	case map[string]any:
		is, _ := today.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(was)) {
			if !slices.Contains(changingFields, name) {
				faults = append(faults, compareValues(path+"."+name, was[name], is[name])...)
			}
		}
		return faults
	case []any:
		if is, isArray := today.([]any); isArray && len(is) == len(was) {
			for i := range was {
				faults = append(faults, compareValues(fmt.Sprintf("%s[%d]", path, i), was[i], is[i])...)
			}
			return faults
		}
	case json.Number:
		a, _ := new(big.Rat).SetString(was.String())
		if b, isNumber := new(big.Rat).SetString(fmt.Sprint(today)); isNumber && a.Cmp(b) == 0 {
			return nil
		}
	default:
		if released == today {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v and is %v", path, released, today)}
}

// compareCSV lists what today's file has lost of the released one.
func compareCSV(released, today string, level strictness) (faults []string) {
	var files [2][][]string
	for i, text := range []string{released, today} {
		var err error
		if files[i], err = csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || len(files[i]) == 0 {
			return []string{fmt.Sprintf("not CSV: %v", err)}
		}
		if level < sameValues {
			files[i] = files[i][:1]
		}
	}
	if len(files[0]) != len(files[1]) {
		return []string{fmt.Sprintf("had %d rows and has %d", len(files[0]), len(files[1]))}
	}
	for i, was := range files[0] {
		if is := files[1][i]; !slices.Equal(was, is[:min(len(is), len(was))]) {
			faults = append(faults, fmt.Sprintf("row %d was %q and is %q", i+1, was, is))
		}
	}
	return faults
}

func TestOnlyAdditionsAreCompatible(t *testing.T) {
	const document, file = `{"items":[{"id":"a","score":1.50,"name":null}]}`, "rank,id\n1,a\n"
	for _, c := range []struct {
		name, today                 string
		fieldsPass, valuesPass, csv bool
	}{
		{name: "a field is added", today: `{"items":[{"id":"a","score":1.5,"name":null,"new":1}],"new":1}`, fieldsPass: true, valuesPass: true},
		{name: "a value changes", today: `{"items":[{"id":"a","score":2,"name":null}]}`, fieldsPass: true},
		{name: "an item is added", today: `{"items":[{"id":"a","score":1.5,"name":null},{}]}`, fieldsPass: true},
		{name: "a null field is lost", today: `{"items":[{"id":"a","score":1.5}]}`},
		{name: "a field is retyped", today: `{"items":[{"id":"a","score":"1.50","name":null}]}`},
		{name: "the items are lost", today: `{"items":[]}`},
		{name: "a column is added last", today: "rank,id,new\n1,a,x\n", csv: true, fieldsPass: true, valuesPass: true},
		{name: "a cell changes", today: "rank,id\n1,b\n", csv: true, fieldsPass: true},
		{name: "a column moves", today: "rank,new,id\n1,x,a\n", csv: true},
		{name: "a column is lost", today: "rank\n1\n", csv: true},
	} {
		compare, released := compareJSON, document
		if c.csv {
			compare, released = compareCSV, file
		}
		for level, passes := range map[strictness]bool{sameFields: c.fieldsPass, sameValues: c.valuesPass} {
			if faults := compare(released, c.today, level); (len(faults) == 0) != passes {
				t.Errorf("%s, at strictness %d: got faults %q, want to pass: %t", c.name, level, faults, passes)
			}
		}
	}
}
