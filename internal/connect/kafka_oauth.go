package connect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	tokenTimeout = 5 * time.Second
	// assumedTokenLife applies when the server states no expiry. Otherwise the token would be used for ever.
	assumedTokenLife = time.Minute
)

// OAuth are the settings for Kafka's SASL mechanism OAUTHBEARER.
type OAuth struct {
	TokenURL   string            `name:"oauth-token-url" env:"OAUTH_TOKEN_URL" placeholder:"URL" help:"The OAuth token endpoint. The client id goes in --kafka-user, and its secret in --kafka-password."`
	Scopes     []string          `name:"oauth-scopes" env:"OAUTH_SCOPES" placeholder:"SCOPE" help:"OAuth scopes to ask for, separated by commas."`
	TokenFile  string            `name:"oauth-token-file" env:"OAUTH_TOKEN_FILE" placeholder:"FILE" help:"A file that holds an OAuth token, to use instead of a token endpoint. It is read at each login."`
	Extensions map[string]string `name:"oauth-extensions" env:"OAUTH_EXTENSIONS" mapsep:"," placeholder:"NAME=VALUE,..." help:"SASL extensions to send with the token."`
}

func (o OAuth) mechanism(clientID, clientSecret string) (sasl.Mechanism, error) {
	var tokens oauth2.TokenSource
	switch address, err := url.Parse(o.TokenURL); {
	case (o.TokenURL == "") == (o.TokenFile == ""):
		return nil, errors.New("--kafka-sasl oauthbearer needs either --kafka-oauth-token-url or --kafka-oauth-token-file")
	case o.TokenFile != "":
		tokens = tokenFile(o.TokenFile)
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http":
		return nil, errors.New("--kafka-oauth-token-url is not valid; it looks like https://login.example.com/oauth2/token")
	case clientID == "" || clientSecret == "":
		return nil, errors.New("--kafka-oauth-token-url needs the client id in --kafka-user and its secret in --kafka-password")
	default:
		client := &clientcredentials.Config{ClientID: clientID, ClientSecret: clientSecret, TokenURL: o.TokenURL, Scopes: o.Scopes}
		tokens = oauth2.ReuseTokenSource(nil, tokenServer{client})
	}
	return oauth.Oauth(func(context.Context) (oauth.Auth, error) {
		token, err := tokens.Token()
		if err != nil {
			return oauth.Auth{}, fmt.Errorf("get an OAuth token for Kafka: %w", err)
		}
		return oauth.Auth{Token: token.AccessToken, Extensions: o.Extensions}, nil
	}), nil
}

// tokenFile is the path of a token that another program renews.
type tokenFile string

// Token reads the file.
func (path tokenFile) Token() (*oauth2.Token, error) {
	text, err := os.ReadFile(string(path))
	if err != nil {
		// The path is left out, in case the token itself was given in its place.
		return nil, fmt.Errorf("read --kafka-oauth-token-file: %w", errors.Unwrap(err))
	}
	token := strings.TrimSpace(string(text))
	if token == "" {
		return nil, errors.New("--kafka-oauth-token-file is empty")
	}
	return &oauth2.Token{AccessToken: token}, nil
}

// tokenServer gives tokens for client credentials.
type tokenServer struct{ client *clientcredentials.Config }

// Token asks for a new token. Its errors leave out the URL and the body of the answer, which can hold secrets.
func (s tokenServer) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	token, err := s.client.Token(ctx)
	if refusal, is := errors.AsType[*oauth2.RetrieveError](err); is {
		code := strings.ReplaceAll(refusal.ErrorCode, s.client.ClientSecret, "(secret)")
		return nil, fmt.Errorf("the token server answered with status %d and error %.64q", refusal.Response.StatusCode, code)
	} else if unreached, is := errors.AsType[*url.Error](err); is {
		return nil, fmt.Errorf("reach the token server: %w", unreached.Err)
	} else if err != nil {
		return nil, err
	}
	if token.Expiry.IsZero() {
		token.Expiry = time.Now().Add(assumedTokenLife)
	}
	return token, nil
}
