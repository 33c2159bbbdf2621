package feeds

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	requestsAtOnce = 16
	// A request that is told to slow down waits this often, for at most longestWait each time, before the sync fails.
	rateLimitWaits = 3
	longestWait    = time.Minute
)

var httpClient = newHTTPClient()

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = requestsAtOnce
	return &http.Client{
		Transport: transport, Timeout: time.Minute,
		// A redirect would take the secret to an address that the shop has not named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// server is a destination that speaks HTTP. Its errors hold neither the secret nor the URL, which may have a token in it.
type server struct {
	url, secret string
	// prepare gives a request its credentials.
	prepare func(*http.Request)
}

// statusError is an answer that is not a success.
type statusError struct {
	status int
	body   string
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the destination answered %d %s %.300s", e.status, http.StatusText(e.status), e.body))
}

func (s server) get(ctx context.Context, path string, answer any) error {
	return s.call(ctx, http.MethodGet, path, nil, answer)
}

// call sends a body of JSON, and decodes the answer unless that is nil.
func (s server) call(ctx context.Context, method, path string, body []byte, answer any) error {
	for waits := 0; ; waits++ {
		request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
		if err != nil {
			return withoutURL(err)
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("User-Agent", "shelfrank")
		s.prepare(request)
		response, err := httpClient.Do(request)
		if err != nil {
			return withoutURL(err)
		}
		err = s.read(response, answer)
		_ = response.Body.Close()
		if response.StatusCode != http.StatusTooManyRequests || waits == rateLimitWaits {
			return err
		}
		ops.Progress(ctx)
		if ops.Sleep(ctx, min(retryAfter(response.Header, time.Second<<waits), longestWait)) != nil {
			return err
		}
	}
}

func (s server) read(response *http.Response, answer any) error {
	succeeded := response.StatusCode/100 == 2
	if succeeded && answer != nil {
		if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
			return fmt.Errorf("read the destination's answer: %w", err)
		}
	}
	// Reading to the end lets the connection be used again. The status says enough if that fails.
	rest, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	if succeeded {
		return nil
	}
	text := string(rest)
	_, credentials, _ := strings.Cut(response.Request.Header.Get("Authorization"), " ")
	for _, secret := range []string{s.secret, credentials} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return &statusError{response.StatusCode, strings.Join(strings.Fields(text), " ")}
}

func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return otherwise
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("no answer from the destination: %w", err)
}
