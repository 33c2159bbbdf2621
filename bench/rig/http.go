package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/ops"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}}

// ErrBusy is the cause of a 429 or a 503.
var ErrBusy = errors.New("refused for now")

// Get returns the body of a successful answer to a caller without a key.
func Get(ctx context.Context, url string) ([]byte, error) {
	return Call(ctx, http.MethodGet, url, "", nil)
}

// Call returns the body of a successful answer. The key may be empty.
func Call(ctx context.Context, method, url, key string, body []byte) ([]byte, error) {
	response, err := Send(ctx, method, url, key, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

// Send is Call for an answer that is read as it comes.
func Send(ctx context.Context, method, url, key string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := httpClient.Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body) // the status says enough without it
	err = fmt.Errorf("%s %.200s: %s: %s", method, url, response.Status, text)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		err = fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return nil, err
}

// Call calls a path of the shop's API with the admin key.
func (s *Shop) Call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	return Call(ctx, method, s.URL+path, s.rig.Stack.AdminKey, body)
}

// Board returns the board at a path, as the admin sees it.
func (s *Shop) Board(ctx context.Context, path string) (board.Board, error) {
	return read(s.Call(ctx, http.MethodGet, path, nil))
}

// PublicBoard returns the board at a URL, as a shopper sees it.
func PublicBoard(ctx context.Context, url string) (board.Board, error) { return read(Get(ctx, url)) }

func read(body []byte, err error) (board.Board, error) {
	if err != nil {
		return nil, err
	}
	return board.Read(body)
}

// Top is the path of the whole board that a query names.
func Top(query string) string { return fmt.Sprint("/rankings?size=", board.Depth, "&", query) }

// AwaitPublic waits until shoppers see the board that is wanted.
func (s *Shop) AwaitPublic(ctx context.Context, query string, want board.Board) error {
	return Await(ctx, func() error {
		got, err := PublicBoard(ctx, s.URL+Top(query))
		if err != nil {
			return err
		}
		return got.Check(want)
	})
}

// Await tries until there is no error, and returns the last one if that takes minutes.
func Await(ctx context.Context, try func() error) error {
	const pause, timeout = 5 * time.Millisecond, 2 * time.Minute
	for deadline := time.Now().Add(timeout); ; {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		if err := ops.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}
