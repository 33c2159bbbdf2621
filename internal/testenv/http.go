package testenv

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Exchange is a request and its answer, read whole.
type Exchange struct {
	Request *http.Request
	Status  int
	Header  http.Header
	Body    string
}

// Send makes a request, with a key unless that is empty. Headers are names and values in turn.
// It is safe to call from any goroutine.
func Send(t testing.TB, method, url, key, body string, headers ...string) Exchange {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return Exchange{Request: request}
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return Exchange{request, response.StatusCode, response.Header, string(answer)}
}
