package feeds

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestScansShareABudgetAndWaitForNone(t *testing.T) {
	var pagesRead atomic.Int32
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		pagesRead.Add(1)
		fmt.Fprint(w, `{"results":[],"total":0}`)
	}))
	defer index.Close()
	scans := func(ctx context.Context) bool {
		m := &meilisearch{server: server{url: index.URL, prepare: func(*http.Request) {}}}
		before := pagesRead.Load()
		if _, err := m.scanIndex(ctx, maxScanned/2+1, removalMark{}); err != nil {
			t.Fatal(err)
		}
		return pagesRead.Load() > before
	}
	first, end := context.WithCancel(t.Context())
	defer end()
	if !scans(first) || scans(t.Context()) {
		t.Error("of two indexes that do not fit together, the first alone was to be scanned")
	}
	end()
	testenv.Eventually(t, "the first sync has given its share back", func() bool { return scans(t.Context()) })
}
