package ingest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestASegmentWebhookBatchOf4000IsTaken(t *testing.T) {
	f := newFixture(t)
	calls := make([]string, 4000)
	for i := range calls {
		calls[i] = fmt.Sprintf(`{"type":"track","event":"Product Viewed","messageId":"m%d","properties":{"product_id":"A"}}`, i)
	}
	w := f.post("?preset=segment", "["+strings.Join(calls, ",")+"]")
	if w.Code != http.StatusAccepted || !strings.Contains(w.Body.String(), `"accepted":4000,`) {
		t.Errorf("got %d %.200s", w.Code, w.Body)
	}
}
