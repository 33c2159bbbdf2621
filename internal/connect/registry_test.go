package connect

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/sr/srfake"
)

func TestSchemaRegistryWithAPasswordOverTLS(t *testing.T) {
	server := httptest.NewTLSServer(srfake.NewRegistry(srfake.WithAuth("Basic dXNlcjpzM2NyZXQ=")).Handler()) // user:s3cret
	defer server.Close()
	trust := TLS{TLSCA: filepath.Join(t.TempDir(), "ca.pem")}
	if err := os.WriteFile(trust.TLSCA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	host := server.Listener.Addr().String()
	for name, c := range map[string]struct {
		settings SchemaRegistry
		works    bool
	}{
		"settings":          {SchemaRegistry{[]string{server.URL}, "user", "s3cret", trust}, true},
		"in the address":    {SchemaRegistry{URL: []string{"https://user:s3cret@" + host}, TLS: trust}, true},
		"a wrong password":  {SchemaRegistry{URL: []string{"https://user:s3cret2@" + host}, TLS: trust}, false},
		"an untrusted name": {SchemaRegistry{URL: []string{"https://user:s3cret@" + host}}, false},
		"TLS without https": {SchemaRegistry{[]string{"http://" + host}, "user", "s3cret", trust}, false},
		"no scheme":         {SchemaRegistry{URL: []string{"user:s3cret@" + host}}, false},
		"a bad escape":      {SchemaRegistry{URL: []string{"https://user:s3cret%@" + host}}, false},
	} {
		client, err := c.settings.Client()
		if err == nil {
			_, err = client.Subjects(t.Context())
		}
		if (err == nil) != c.works || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
