package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// document is what a feed needs to know of one in Meilisearch.
type document struct {
	value            float64 // of the feed's field
	exists, hasValue bool
	// numericKey keeps an update from turning the key 7 into "7".
	numericKey bool
	// bare is set if it has no fields but its key and those of feeds, as one that an update has created.
	bare bool
}

type documentFields map[string]json.RawMessage

func (m *meilisearch) describe(fields documentFields) (id string, _ document) {
	key := string(fields[m.primaryKey])
	value, err := strconv.ParseFloat(string(fields[m.turn.Field]), 64)
	d := document{value: value, exists: true, hasValue: err == nil, numericKey: !strings.HasPrefix(key, `"`), bare: true}
	for name := range fields {
		d.bare = d.bare && (name == m.primaryKey || m.feedFields[name])
	}
	return strings.Trim(key, `"`), d
}

// scan holds all documents of the index by a hash of their id, for as long as none is removed.
type scan struct {
	documents map[uint64]document // nil if the index changed while it was read
	asOf      removal
}

// lookUp returns a document for each id. For many, reading the whole index once is quicker than asking for each.
func (m *meilisearch) lookUp(ctx context.Context, ids []string, now removal) (_ []document, err error) {
	const documentsPerRequest = 20 // a scan reads about so many in the time of one request
	if m.scanned == nil && len(ids) >= 200 {
		var index struct{ Total int }
		if err := m.get(ctx, m.path+"/documents?limit=0", &index); err != nil {
			return nil, err
		}
		if len(ids) >= min(index.Total/documentsPerRequest, m.batchSize()) {
			m.scanned = &scan{asOf: now}
			if m.scanned.documents, err = m.readAll(ctx); err != nil {
				return nil, err
			}
		}
	}
	if m.scanned == nil || m.scanned.documents == nil || m.scanned.asOf != now {
		return m.fetch(ctx, ids)
	}
	documents := make([]document, len(ids))
	for i, id := range ids {
		documents[i] = m.scanned.documents[xxh3.HashString(id)]
	}
	return documents, nil
}

// readAll returns nil if writes have shifted the pages, so that it has missed a document.
func (m *meilisearch) readAll(ctx context.Context) (map[uint64]document, error) {
	const limit = 2000
	documents := map[uint64]document{}
	for offset := 0; ; offset += limit {
		var page struct {
			Results []documentFields
			Total   int
		}
		if err := m.get(ctx, fmt.Sprintf("%s/documents?limit=%d&offset=%d", m.path, limit, offset), &page); err != nil {
			return nil, err
		}
		ops.Progress(ctx)
		for _, fields := range page.Results {
			id, d := m.describe(fields)
			documents[xxh3.HashString(id)] = d
		}
		if len(page.Results) < limit {
			if len(documents) != page.Total {
				documents = nil
			}
			return documents, nil
		}
	}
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
