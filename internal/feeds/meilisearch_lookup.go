package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// document is what a feed needs to know of one in Meilisearch.
type document struct {
	// value is that of the feed's field, or NaN if it does not fit. All coarse values do, and the others are only sent again.
	value            float32
	exists, hasValue bool
	// numericKey keeps an update from turning the key 7 into "7".
	numericKey bool
	// bare is set if it has no fields but its key and those of feeds, as one that an update has created.
	bare bool
}

func (d document) has(value float64) bool { return d.hasValue && float64(d.value) == value }

type documentFields map[string]json.RawMessage

func (m *meilisearch) describe(fields documentFields) (id string, _ document) {
	key := string(fields[m.primaryKey])
	value, err := strconv.ParseFloat(string(fields[m.lease.Field]), 64)
	d := document{value: float32(value), exists: true, hasValue: err == nil, numericKey: !strings.HasPrefix(key, `"`), bare: true}
	if !d.has(value) {
		d.value = float32(math.NaN())
	}
	for name := range fields {
		d.bare = d.bare && (name == m.primaryKey || m.feedFields[name])
	}
	return strings.Trim(key, `"`), d
}

// lookUp returns a document for each id. For many, scanning the whole index once is quicker than asking for each.
func (m *meilisearch) lookUp(ctx context.Context, ids []string, now removalMark) (_ []document, err error) {
	const (
		leastForScan        = 200
		documentsPerRequest = 20 // a scan reads about so many in the time of one request
	)
	if m.scanned != nil && m.scanned.asOf != now {
		m.scanned.free()
		m.scanned = nil
	}
	if m.scanned == nil && len(ids) >= leastForScan {
		var index struct{ Total int }
		if err := m.get(ctx, m.path+"/documents?limit=0", &index); err != nil {
			return nil, err
		}
		if len(ids) >= min(index.Total/documentsPerRequest, m.batchSize()) {
			if m.scanned, err = m.scanIndex(ctx, index.Total, now); err != nil {
				return nil, err
			}
		}
	}
	if m.scanned == nil {
		return m.fetch(ctx, ids)
	}
	return m.scanned.find(ids), nil
}

// documentID is what Meilisearch allows. A product with another id can have no document.
var documentID = regexp.MustCompile(`^[\w-]{1,511}$`)

// fetch asks for each document, since older versions cannot be asked for several by id.
func (m *meilisearch) fetch(ctx context.Context, ids []string) ([]document, error) {
	documents := make([]document, len(ids))
	requests, running := errgroup.WithContext(ctx)
	requests.SetLimit(requestsAtOnce)
	for i, id := range ids {
		if !documentID.MatchString(id) {
			continue
		}
		requests.Go(func() error {
			defer ops.Progress(ctx)
			var fields documentFields
			err := m.get(running, m.path+"/documents/"+id, &fields)
			if answer, ok := errors.AsType[*statusError](err); ok && answer.status == http.StatusNotFound && strings.Contains(answer.body, "document_not_found") {
				return nil
			}
			_, documents[i] = m.describe(fields)
			return err
		})
	}
	return documents, requests.Wait()
}
