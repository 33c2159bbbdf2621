package feeds

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// destination is a search index or a topic.
type destination interface {
	// send returns once the values have been applied. After an error, any of them may have been.
	send(context.Context, []productValue) (receipt, error)
	batchSize() int
}

// productValue is what a destination should have for a product.
type productValue struct {
	id    string
	value float64
}

// receipt says which values of a batch were not applied.
type receipt struct {
	absent  int                // the index has no document for them
	refused map[string]refusal // by product id
}

type refusal struct {
	cause     string
	temporary bool
}

// openDestination returns one that is closed when ctx ends. The indexID changes when another index takes the name.
func (s Syncer) openDestination(ctx context.Context, l *lease, secret string) (to destination, indexID string, err error) {
	switch l.To {
	case Meilisearch:
		return openMeilisearch(ctx, l, secret)
	case OpenSearch:
		return openOpenSearch(ctx, l.Feed, secret)
	case Kafka:
		to, err = openKafka(ctx, l.Feed, s.Kafka)
		return to, "", err
	default:
		return nil, "", fmt.Errorf("this version of shelfrank cannot send to %s", l.To)
	}
}

// jsonValue writes a value. An exact one has a fraction even if it is whole, since an index may guess the field's type from it.
func (f Feed) jsonValue(value float64) json.Number {
	if !f.Exact {
		return json.Number(strconv.FormatFloat(value, 'f', 0, 64))
	}
	text := strconv.FormatFloat(value, 'g', 8, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return json.Number(text)
}
