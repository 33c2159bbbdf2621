package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// mappings are those that a request can choose, by query parameter and then by name.
type mappings map[string]map[string]*mapping.Mapping

func loadMappings(files map[string]string) (s mappings, err error) {
	s = mappings{"preset": {}, "mapping": {}}
	for _, name := range mapping.Presets() {
		if s["preset"][name], err = mapping.Preset(name); err != nil {
			return nil, fmt.Errorf("preset %s: %w", name, err)
		}
	}
	for name, path := range files {
		if s["mapping"][name], err = mapping.Load(path); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// chosen returns the mapping that a query names; nil reads shelfrank's own shape.
func (s mappings) chosen(rawQuery string) (chosen *mapping.Mapping, err error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, reply.BadRequest("the query is not well formed")
	}
	for parameter, names := range query {
		known := s[parameter]
		if known == nil {
			return nil, reply.BadRequest("%.64q is not a parameter of this route, which takes preset or mapping", parameter)
		}
		if len(query) > 1 || len(names) > 1 {
			return nil, reply.BadRequest("give one preset or one mapping")
		}
		if chosen = known[names[0]]; chosen == nil {
			choices := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
			return nil, reply.BadRequest("%s %.64q is unknown; this server has %s", parameter, names[0], cmp.Or(choices, "none"))
		}
	}
	return chosen, nil
}

// headersOf lets one mapping serve Kafka and HTTP, where CloudEvents spell ce_type as ce-type.
func headersOf(r *http.Request) mapping.Headers {
	return func(name string) string {
		return cmp.Or(r.Header.Get(name), r.Header.Get(strings.ReplaceAll(name, "_", "-")))
	}
}
