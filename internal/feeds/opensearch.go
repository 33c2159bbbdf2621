package feeds

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// openSearch sets a field of the documents whose _id is a product's id. It uses nothing that Elasticsearch lacks.
type openSearch struct {
	server
	feed Feed
}

// openOpenSearch tells indexes apart by their UUID. A secret is "user:password", or else an API key.
func openOpenSearch(ctx context.Context, f Feed, secret string) (_ destination, indexID string, err error) {
	o := openSearch{feed: f, server: server{f.URL, secret, func(r *http.Request) {
		if user, password, found := strings.Cut(secret, ":"); found {
			r.SetBasicAuth(user, password)
		} else if secret != "" {
			r.Header.Set("Authorization", "ApiKey "+secret)
		}
	}}}
	indexID, err = o.indexUUID(ctx)
	return o, indexID, err
}

func (o openSearch) indexUUID(ctx context.Context) (uuid string, err error) {
	var indexes map[string]struct {
		Settings struct{ Index struct{ UUID string } }
	}
	if err := o.get(ctx, "/"+o.feed.Index+"/_settings/index.uuid", &indexes); err != nil {
		return "", err
	}
	if len(indexes) != 1 {
		return "", fmt.Errorf("%s stands for %d indexes, and a feed needs one", o.feed.Index, len(indexes))
	}
	for _, index := range indexes {
		uuid = index.Settings.Index.UUID
	}
	return uuid, nil
}

func (openSearch) batchSize() int { return 10_000 }

func (o openSearch) send(ctx context.Context, batch []productValue) (receipt, error) {
	// An update creates no document, but it does create an index that has been deleted.
	if _, err := o.indexUUID(ctx); err != nil {
		return receipt{}, err
	}
	var body []byte
	for _, v := range batch {
		body = fmt.Appendf(body, `{"update":{"_id":%s,"retry_on_conflict":3}}`+"\n"+`{"doc":{%q:%s}}`+"\n", asJSON(v.id), o.feed.Field, o.feed.jsonValue(v.value))
	}
	var answer struct {
		Items []struct {
			Update struct {
				Status int
				Error  struct{ Type, Reason string }
			}
		}
	}
	path := "/" + o.feed.Index + "/_bulk?filter_path=items.*.status,items.*.error.type,items.*.error.reason"
	if err := o.call(ctx, http.MethodPost, path, body, &answer); err != nil {
		return receipt{}, err
	}
	if len(answer.Items) != len(batch) {
		return receipt{}, fmt.Errorf("the destination answered for %d of %d documents", len(answer.Items), len(batch))
	}
	got := receipt{refused: map[string]refusal{}}
	for i, item := range answer.Items {
		switch status, cause := item.Update.Status, item.Update.Error; {
		case cause.Type == "document_missing_exception":
			got.absent++
		case status != http.StatusOK:
			temporary := status == http.StatusConflict || status >= http.StatusTooManyRequests
			got.refused[batch[i].id] = refusal{cause.Type + ": " + cause.Reason, temporary}
		}
	}
	return got, nil
}
