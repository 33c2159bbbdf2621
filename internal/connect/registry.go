package connect

import (
	"errors"
	"net/url"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"
)

// SchemaRegistry are the settings for a registry with Confluent's API.
type SchemaRegistry struct {
	URL      []string `name:"url" env:"URL" placeholder:"URL" help:"The address of the schema registry, for Avro, Protobuf and JSON Schema records. Separate several addresses by commas."`
	User     string   `name:"user" env:"USER" help:"User or API key of the schema registry."`
	Password string   `name:"password" env:"PASSWORD" help:"Password or API secret of the schema registry."`
	TLS      `embed:""`
}

// Client returns nil if no registry is set.
func (r SchemaRegistry) Client() (*sr.Client, error) {
	secure, err := r.config()
	if err != nil || len(r.URL) == 0 {
		return nil, err
	}
	var addresses []string
	for _, given := range r.URL {
		// No error quotes the address, which may hold a password. An @ after the host means that a password was not escaped.
		address, err := url.Parse(strings.TrimSpace(given))
		switch {
		case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" ||
			strings.Contains(address.Path+address.RawQuery+address.Fragment, "@"):
			return nil, errors.New("--schema-registry-url must be like https://registry.example.com:8081; give a password in --schema-registry-password")
		case secure != nil && address.Scheme != "https":
			return nil, errors.New("--schema-registry-url must start with https:// when its TLS settings are given")
		case address.User != nil && r.User == "":
			r.User = address.User.Username()
			if password, given := address.User.Password(); given {
				r.Password = password
			}
		}
		address.User = nil
		addresses = append(addresses, address.String())
	}
	options := []sr.ClientOpt{sr.URLs(addresses...), sr.UserAgent("shelfrank")}
	if r.User != "" || r.Password != "" {
		options = append(options, sr.BasicAuth(r.User, r.Password))
	}
	if secure != nil {
		options = append(options, sr.DialTLSConfig(secure))
	}
	return sr.NewClient(options...)
}
