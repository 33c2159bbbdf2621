package feeds

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	defaultSize = 10
	maxSize     = 1000
)

var (
	feedName     = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)
	indexOrTopic = regexp.MustCompile(`^[A-Za-z0-9_][\w.-]{0,248}$`)
	identifier   = regexp.MustCompile(`^[A-Za-z]\w{0,127}$`)
)

// Checked returns f with its defaults, or says which of its flags is wrong.
func (f Feed) Checked(lists ranking.Lists) (Feed, error) {
	if f.To == Webhook {
		f.Size = cmp.Or(f.Size, defaultSize)
	} else {
		f.URL = strings.TrimRight(f.URL, "/")
	}
	if err := f.checkFlagsOfKind(); err != nil {
		return f, err
	}
	if _, err := ranking.ParseFilter(f.Segments...); err != nil {
		return f, fmt.Errorf("--segment %w", err)
	}
	_, hasList := lists.Named(f.List)
	switch {
	case !feedName.MatchString(f.Name):
		return f, fmt.Errorf("a feed's name is up to 64 lower-case letters, digits, dashes and underscores; %.80q is not", f.Name)
	case !hasList:
		return f, fmt.Errorf("no list is called %.80q: see shelfrank lists", f.List)
	case f.Every() < time.Second || f.Every() > 24*time.Hour:
		return f, errors.New("--every must be from 1s to 24h")
	case f.To == Webhook && (f.Size < 1 || f.Size > maxSize):
		return f, fmt.Errorf("--size must be from 1 to %d", maxSize)
	case f.To != Webhook && !indexOrTopic.MatchString(f.Index+f.Topic):
		return f, fmt.Errorf("the name of an index or a topic is letters, digits, dots, dashes and underscores; %.80q is not", f.Index+f.Topic)
	case f.Field != "" && !identifier.MatchString(f.Field):
		return f, fmt.Errorf("--field must be a letter and then letters, digits and underscores, not %.80q", f.Field)
	case f.SecretEnv != "" && (!identifier.MatchString(f.SecretEnv) || f.SecretEnv != strings.ToUpper(f.SecretEnv)):
		return f, errors.New("--secret-env takes the name of a variable in capitals, such as SEARCH_KEY, and not the secret itself")
	case f.URL != "":
		return f, f.checkURL()
	}
	return f, nil
}

func (f Feed) checkFlagsOfKind() error {
	indexes, overHTTP := []Kind{Meilisearch, OpenSearch}, []Kind{Meilisearch, OpenSearch, Webhook}
	for _, flag := range []struct {
		name              string
		given             bool
		takenBy, neededBy []Kind
	}{
		{"url", f.URL != "", overHTTP, overHTTP},
		{"index", f.Index != "", indexes, indexes},
		{"field", f.Field != "", indexes, indexes},
		{"topic", f.Topic != "", []Kind{Kafka}, []Kind{Kafka}},
		{"secret-env", f.SecretEnv != "", overHTTP, []Kind{Webhook}},
		{"size", f.Size != 0, []Kind{Webhook}, nil},
		{"exact", f.Exact, []Kind{Meilisearch, OpenSearch, Kafka}, nil},
	} {
		if flag.given && !slices.Contains(flag.takenBy, f.To) {
			return fmt.Errorf("--%s does not apply to --to %s", flag.name, f.To)
		}
		if !flag.given && slices.Contains(flag.neededBy, f.To) {
			return fmt.Errorf("--to %s needs --%s", f.To, flag.name)
		}
	}
	return nil
}

// checkURL does not quote the URL, which may hold a password.
func (f Feed) checkURL() error {
	address, err := url.Parse(f.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("--url must start with http:// or https:// and a host")
	case address.User != nil:
		return errors.New("--url is stored, so it must hold no user or password: put them in a variable, and name it with --secret-env")
	case f.To != Webhook && strings.ContainsAny(f.URL, "?#"):
		return errors.New("--url is the address of the server, without a query")
	}
	return nil
}
