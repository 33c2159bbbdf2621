package feeds

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// maxScanned is how many documents all scans of a worker may hold together, at 16 bytes each.
const maxScanned = 4_000_000

var scanBudget = semaphore.NewWeighted(maxScanned)

// scan holds all documents of an index. It is valid until one is removed.
type scan struct {
	documents []scannedDocument // by hash
	asOf      removalMark
	free      func() // gives its share of scanBudget back
}

type scannedDocument struct {
	hash uint64 // of its id
	document
}

func compareHashes(a, b scannedDocument) int { return cmp.Compare(a.hash, b.hash) }

// scanIndex reads an index of about total documents. It returns nil if that takes more memory than is free,
// since no feed may wait for another, or if writes have shifted the pages so that it has missed a document.
func (m *meilisearch) scanIndex(ctx context.Context, total int, now removalMark) (*scan, error) {
	if !scanBudget.TryAcquire(int64(total)) {
		return nil, nil
	}
	s := &scan{documents: make([]scannedDocument, 0, total), asOf: now, free: sync.OnceFunc(func() { scanBudget.Release(int64(total)) })}
	context.AfterFunc(ctx, s.free)
	const limit = 2000
	var page struct {
		Results []documentFields
		Total   int
	}
	for offset := 0; offset == 0 || len(page.Results) == limit; offset += limit {
		page.Results = nil // or the decoder would add to the maps of the last page
		if err := m.get(ctx, fmt.Sprintf("%s/documents?limit=%d&offset=%d", m.path, limit, offset), &page); err != nil {
			return nil, err
		}
		ops.Progress(ctx)
		for _, fields := range page.Results {
			id, d := m.describe(fields)
			s.documents = append(s.documents, scannedDocument{xxh3.HashString(id), d})
		}
	}
	slices.SortFunc(s.documents, compareHashes)
	s.documents = slices.CompactFunc(s.documents, func(a, b scannedDocument) bool { return a.hash == b.hash })
	if len(s.documents) != page.Total {
		s.free()
		return nil, nil
	}
	return s, nil
}

func (s *scan) find(ids []string) []document {
	documents := make([]document, len(ids))
	for i, id := range ids {
		if place, found := slices.BinarySearchFunc(s.documents, scannedDocument{hash: xxh3.HashString(id)}, compareHashes); found {
			documents[i] = s.documents[place].document
		}
	}
	return documents
}
