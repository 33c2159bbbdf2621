package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// waitingRoom is all that a shop needs of the shelfrank API.
type waitingRoom struct {
	address, name      string
	ingestKey, readKey string
}

// join gets the user's ticket and returns the page on which to wait with it.
func (w waitingRoom) join(ctx context.Context, user string) (page string, err error) {
	var ticket struct{ Ticket string }
	err = w.post(ctx, "/tickets", w.ingestKey, map[string]any{"userId": user}, &ticket)
	return w.address + "/rooms/" + w.name + "#ticket=" + ticket.Ticket, err
}

// admits reports whether the pass is valid and belongs to the user. With consume it is so only once.
func (w waitingRoom) admits(ctx context.Context, user, pass string, consume bool) (bool, error) {
	if pass == "" {
		return false, nil
	}
	var verdict struct {
		Valid  bool
		UserID string
	}
	err := w.post(ctx, "/verify", w.readKey, map[string]any{"pass": pass, "consume": consume}, &verdict)
	return verdict.Valid && verdict.UserID == user, err
}

func (w waitingRoom) post(ctx context.Context, path, key string, body, data any) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address+"/api/v1/rooms/"+w.name+path, bytes.NewReader(encoded))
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
		Meta struct{ Result, Message string }
		Data any
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return fmt.Errorf("waiting room: %s: %w", response.Status, err)
	}
	if answer.Meta.Result != "SUCCESS" {
		return fmt.Errorf("waiting room: %s", answer.Meta.Message)
	}
	return nil
}
