// Package connect turns settings into clients for Redis, Kafka and Temporal.
// None of them dials until it is used, so a role can start before its servers do.
package connect

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// TLS are the settings for one server's encrypted connection.
type TLS struct {
	TLS           bool   `name:"tls" env:"TLS" help:"Connect with TLS. Any of the files below turns it on too."`
	TLSCA         string `name:"tls-ca" env:"TLS_CA" placeholder:"FILE" help:"PEM certificates to trust instead of the system's."`
	TLSCert       string `name:"tls-cert" env:"TLS_CERT" placeholder:"FILE" help:"PEM client certificate, for mutual TLS."`
	TLSKey        string `name:"tls-key" env:"TLS_KEY" placeholder:"FILE" help:"PEM key of the client certificate."`
	TLSServerName string `name:"tls-server-name" env:"TLS_SERVER_NAME" placeholder:"NAME" help:"Name to expect in the server's certificate, if not its address."`
}

// config is nil when TLS is off.
func (t TLS) config() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.TLSServerName}
	if t.TLSCA != "" {
		pem, err := os.ReadFile(t.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("read TLS CA: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("read TLS CA: %s holds no PEM certificate", t.TLSCA)
		}
	}
	if t.TLSCert != "" || t.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(t.TLSCert, t.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("read TLS client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
