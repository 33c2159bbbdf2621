package feeds

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shelfrank/shelfrank/internal/mirror"
)

// syncWebhook queues nothing while earlier messages wait, so an outage of any length ends in one message about the top.
func (s Syncer) syncWebhook(ctx context.Context, l *lease, secret string) (Result, error) {
	result := Result{unit: "Messages"}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return result, fmt.Errorf("the secret in %s must be whsec_ and then base64", l.SecretEnv)
	}
	if err := l.deliver(ctx, signer, &result); err != nil {
		return result, err
	}
	shop := s.Mirror.Ledger
	if err := s.readList(ctx, l.Feed, func(list listReader) {
		l.queueTop(list.Top(mirror.Group{}, l.Size), shop.Now())
		l.queueBoards(slices.Collect(list.state.Publications()), shop.Calendar, shop.Now())
	}); err != nil {
		return result, err
	}
	result.Listed = len(l.state.Webhook.Top)
	err = l.deliver(ctx, signer, &result)
	return result, err
}

// deliver empties the outbox, in order, and stores it before each message and after the last.
func (l *lease) deliver(ctx context.Context, signer *standardwebhooks.Webhook, result *Result) error {
	w := &l.state.Webhook
	for {
		if err := l.save(ctx); err != nil || len(w.Outbox) == 0 {
			return err
		}
		if err := post(ctx, l.URL, signer, w.Outbox[0]); err != nil {
			return err
		}
		w.Outbox = w.Outbox[1:]
		result.Applied++
	}
}

func post(ctx context.Context, url string, signer *standardwebhooks.Webhook, m message) error {
	to := server{url: url, prepare: func(r *http.Request) {
		now := time.Now()
		signature, _ := signer.Sign(m.ID, now, []byte(m.Body)) // an HMAC cannot fail
		r.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
		r.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		r.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}}
	err := to.call(ctx, http.MethodPost, "", []byte(m.Body), nil)
	if answer, answered := errors.AsType[*statusError](err); answered {
		answer.body = "" // error pages quote the path, which may hold a token
	}
	return err
}
