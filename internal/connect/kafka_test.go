package connect_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// loginBroker stands in for a broker with a mechanism that kfake lacks. It takes any login, and keeps the last.
type loginBroker struct {
	addrs []string
	login atomic.Value
}

func newLoginBroker(t *testing.T, mechanism, welcome string, options ...kfake.Opt) *loginBroker {
	cluster := must(kfake.NewCluster(append(options, kfake.NumBrokers(1))...))
	t.Cleanup(cluster.Close)
	b := &loginBroker{addrs: cluster.ListenAddrs()}
	b.login.Store("")
	cluster.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		switch response := request.ResponseKind().(type) {
		case *kmsg.SASLHandshakeResponse:
			if request.(*kmsg.SASLHandshakeRequest).Mechanism != mechanism {
				response.ErrorCode = kerr.UnsupportedSaslMechanism.Code
			}
			return response, nil, true
		case *kmsg.SASLAuthenticateResponse:
			b.login.Store(string(request.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes))
			response.SASLAuthBytes = []byte(welcome)
			return response, nil, true
		default:
			return nil, nil, false
		}
	})
	return b
}

// logIn connects with a new client, and returns what the broker was sent.
func (b *loginBroker) logIn(t *testing.T, options []kgo.Opt) (string, error) {
	client := must(kgo.NewClient(options...))
	defer client.Close()
	err := client.Ping(t.Context())
	return b.login.Load().(string), err
}

func TestKafkaOAuthClientCredentials(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if id, password, _ := r.BasicAuth(); id != "shop" || password != secret || r.FormValue("scope") != "kafka write" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":"%s is wrong"}`, r.FormValue("client_secret"))
			return
		}
		// The first token is too close to its end to be used twice.
		n := issued.Add(1)
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":%d}`, n, 1+3600*(n-1))
	}))
	defer server.Close()
	broker := newLoginBroker(t, "OAUTHBEARER", "")
	settings := connect.Kafka{Brokers: broker.addrs, SASL: "oauthbearer", User: "shop", Password: secret, OAuth: connect.OAuth{
		TokenURL: server.URL + "?key=" + secret, Scopes: []string{"kafka", "write"}, Extensions: map[string]string{"logicalCluster": "c1"},
	}}
	options := must(settings.Options())
	for _, token := range []string{"token-1", "token-2", "token-2"} {
		if login, err := broker.logIn(t, options); err != nil || login != "n,,\x01auth=Bearer "+token+"\x01logicalCluster=c1\x01\x01" {
			t.Errorf("logged in with %q, want %s: %v", login, token, err)
		}
	}

	settings.Password = "not-" + secret
	_, err := broker.logIn(t, must(settings.Options()))
	wantErrorWithoutSecret(t, err, `status 401 and error "invalid_client"`)
	server.Close()
	_, err = broker.logIn(t, must(settings.Options()))
	wantErrorWithoutSecret(t, err, "reach the token server")
}

func TestKafkaOAuthTokenFileIsReadAtEachLogin(t *testing.T) {
	t.Parallel()
	dir, broker := t.TempDir(), newLoginBroker(t, "OAUTHBEARER", "")
	options := must(connect.Kafka{Brokers: broker.addrs, SASL: "oauthbearer", OAuth: connect.OAuth{TokenFile: filepath.Join(dir, secret)}}.Options())
	_, err := broker.logIn(t, options)
	wantErrorWithoutSecret(t, err, "no such file")
	for _, token := range []string{"old", "new"} {
		write(dir, secret, token+"\n")
		if login, err := broker.logIn(t, options); err != nil || login != "n,,\x01auth=Bearer "+token+"\x01\x01" {
			t.Errorf("logged in with %q, want %s: %v", login, token, err)
		}
	}
}

func TestKafkaMSKIAM(t *testing.T) {
	dir, c := t.TempDir(), newCertificate(t)
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_REGION": "eu-west-1", "AWS_PROFILE": "", "AWS_WEB_IDENTITY_TOKEN_FILE": "",
		"AWS_CONFIG_FILE": write(dir, "config", ""), "AWS_SHARED_CREDENTIALS_FILE": write(dir, "credentials", ""),
		"AWS_ACCESS_KEY_ID": "AKIDSHOP", "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "session",
	} {
		t.Setenv(name, value)
	}
	c.server.ClientAuth = tls.NoClientCert
	broker := newLoginBroker(t, "AWS_MSK_IAM", `{"version":"2020_10_22"}`, kfake.TLS(c.server))
	settings := connect.Kafka{Brokers: broker.addrs, SASL: "aws-msk-iam"}
	_, err := broker.logIn(t, must(settings.Options()))
	wantErrorWithoutSecret(t, err, "certificate") // so TLS is on without being asked for

	settings.TLSCA = c.cert
	login, err := broker.logIn(t, must(settings.Options()))
	if credential := gjson.Get(login, "x-amz-credential").Str; err != nil || strings.Contains(login, secret) ||
		!strings.HasPrefix(credential, "AKIDSHOP/") || !strings.HasSuffix(credential, "/eu-west-1/kafka-cluster/aws4_request") ||
		gjson.Get(login, "x-amz-security-token").Str != "session" || len(gjson.Get(login, "x-amz-signature").Str) != 64 {
		t.Errorf("logged in with %s: %v", login, err)
	}

	write(dir, "config", "[profile broken]\ncredential_process = echo "+secret+"\n")
	t.Setenv("AWS_PROFILE", "broken")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	_, err = broker.logIn(t, must(settings.Options()))
	wantErrorWithoutSecret(t, err, "credential_process")
}

func TestKafkaSettingsThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	for says, settings := range map[string]connect.Kafka{
		"either":                        {SASL: "oauthbearer"},
		"need --kafka-sasl oauthbearer": {SASL: "none", OAuth: connect.OAuth{TokenFile: "token"}},
		"is not valid":                  {SASL: "oauthbearer", OAuth: connect.OAuth{TokenURL: "shop:" + secret + "@127.0.0.1"}},
		"needs the client id":           {SASL: "oauthbearer", Password: secret, OAuth: connect.OAuth{TokenURL: "https://127.0.0.1/token"}},
		"--kafka-batch-bytes":           {BatchBytes: 100},
	} {
		_, err := settings.Options()
		wantErrorWithoutSecret(t, err, says)
	}
}

func TestKafkaCompressionAndBatchSize(t *testing.T) {
	t.Parallel()
	brokers := testenv.Kafka(t)
	for code, compression := range []string{"none", "gzip", "snappy", "lz4", "zstd"} { // in the order of Kafka's codes
		options := must(connect.Kafka{Brokers: brokers, Compression: compression, BatchBytes: 2000}.Options())
		client := must(kgo.NewClient(append(options, kgo.DefaultProduceTopic("order-events"))...))
		t.Cleanup(client.Close)
		record := must(client.ProduceSync(t.Context(), kgo.SliceRecord(make([]byte, 1000))).First())
		if got := record.Attrs.CompressionType(); int(got) != code {
			t.Errorf("%s was written with the codec %d", compression, got)
		}
		if got := client.OptValue(kgo.ProducerBatchMaxBytes); got != int32(2000) {
			t.Errorf("batches have up to %v bytes", got)
		}
	}
}

func wantErrorWithoutSecret(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), secret) {
		t.Errorf("got the error %v, want one with %q and no secret", err, says)
	}
}
