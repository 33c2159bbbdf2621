package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// waitingRoom is all that a shop needs of the shelfrank API.
type waitingRoom struct {
	address, name      string
	ingestKey, readKey string
	adminKey           string // optional; only close needs it
}

var errClosed = errors.New("waiting room: closed")

// join gets the user's ticket and returns the page on which to wait with it.
func (w waitingRoom) join(ctx context.Context, user string) (page string, err error) {
	var ticket struct{ Ticket string }
	err = w.call(ctx, http.MethodPost, "/tickets", w.ingestKey, map[string]any{"userId": user}, &ticket)
	page = w.address + "/rooms/" + w.name
	if errors.Is(err, errClosed) {
		return page, nil // the page says so, and says when the room reopens
	}
	return page + "#ticket=" + ticket.Ticket, err
}

// admits reports whether the pass is valid and belongs to the user.
func (w waitingRoom) admits(ctx context.Context, user, pass string) (bool, error) {
	if pass == "" {
		return false, nil
	}
	var verdict struct {
		Valid  bool
		UserID string
	}
	err := w.call(ctx, http.MethodPost, "/verify", w.readKey, map[string]any{"pass": pass}, &verdict)
	return verdict.Valid && verdict.UserID == user, err
}

// consume uses a pass up, which lets the next buyer in.
func (w waitingRoom) consume(ctx context.Context, pass string) error {
	return w.call(ctx, http.MethodPost, "/verify", w.readKey, map[string]any{"pass": pass, "consume": true}, nil)
}

// close ends the wait of everybody in line.
func (w waitingRoom) close(ctx context.Context) error {
	if w.adminKey == "" {
		return errors.New("waiting room: there is no ADMIN_KEY, so run `shelfrank rooms close " + w.name + "` yourself")
	}
	return w.call(ctx, http.MethodPatch, "", w.adminKey, map[string]any{"closed": true}, nil)
}

func (w waitingRoom) call(ctx context.Context, method, path, key string, body, data any) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, w.address+"/api/v1/rooms/"+w.name+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	answer := struct {
		Meta struct{ Result, ErrorCode, Message string }
		Data any
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return fmt.Errorf("waiting room: %s: %w", response.Status, err)
	}
	if answer.Meta.ErrorCode == "ROOM_CLOSED" {
		return errClosed
	}
	if answer.Meta.Result != "SUCCESS" {
		return fmt.Errorf("waiting room: %s", answer.Meta.Message)
	}
	return nil
}
