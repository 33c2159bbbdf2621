package connect_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// secret is a part of every password and key, so that a leak of any is found.
const secret = "s3cr3t"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// certificate signs itself, and serves as the authority, the server's and the client's.
type certificate struct {
	cert, key string
	server    *tls.Config // wants a client certificate
}

func newCertificate(t *testing.T) certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	template.Subject.CommonName = "shelfrank test"
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	dir := t.TempDir()
	c := certificate{
		cert: write(dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))),
		key:  write(dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))),
	}
	c.server = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	c.server.ClientCAs.AddCert(must(x509.ParseCertificate(der)))
	return c
}

func (c certificate) client() connect.TLS {
	return connect.TLS{TLSCA: c.cert, TLSCert: c.cert, TLSKey: c.key}
}

func write(dir, name, text string) string {
	path := filepath.Join(dir, name)
	return must(path, os.WriteFile(path, []byte(text), 0o600))
}

func freeAddr(t *testing.T) (addr, port string) {
	addr = must(devstack.FreeAddr(t.Context()))
	return addr, addr[strings.LastIndex(addr, ":")+1:]
}

// serve runs a program until the test ends, and returns once it listens.
func serve(t *testing.T, addr, program string, args ...string) *os.Process {
	server := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	must(0, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	testenv.Eventually(t, program+" listens", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
		return err == nil && conn.Close() == nil
	})
	return server.Process
}

// startRedis starts a server with the given lines of configuration, in which PORT stands for its port.
func startRedis(t *testing.T, config string, args ...string) (string, *os.Process) {
	addr, port := freeAddr(t)
	dir := t.TempDir()
	file := write(dir, "redis.conf", fmt.Sprintf("bind 127.0.0.1\nport %s\ndir %q\n%s\n", port, dir, strings.ReplaceAll(config, "PORT", port)))
	return addr, serve(t, addr, "redis-server", append([]string{file}, args...)...)
}

func (c certificate) redisConfig() string {
	return fmt.Sprintf("port 0\ntls-port PORT\ntls-cert-file %q\ntls-key-file %q\ntls-ca-cert-file %[1]q\nrequirepass redis-%[3]s", c.cert, c.key, secret)
}

// behindPgBouncer returns the URL of a database through a pool of few connections, in transaction mode.
func behindPgBouncer(t *testing.T, databaseURL string) string {
	database := must(url.Parse(databaseURL))
	target := fmt.Sprintf("host=%s port=%s dbname=%s user=%s", database.Hostname(), database.Port(), database.Path[1:], database.User.Username())
	if password, has := database.User.Password(); has {
		target += " password=" + password
	}
	addr, port := freeAddr(t)
	dir := t.TempDir()
	// Taking server connections in turn brings out any state that is left in a session.
	args := []string{write(dir, "pgbouncer.ini", fmt.Sprintf(
		"[databases]\nshop = %s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\nauth_type = md5\nauth_file = %s\n"+
			"pool_mode = transaction\ndefault_pool_size = 5\nserver_round_robin = 1\n",
		target, port, write(dir, "users", `"shop" "pg-`+secret+`"`+"\n")))}
	if os.Geteuid() == 0 {
		args = append([]string{"--user", "nobody"}, args...)
	}
	serve(t, addr, "pgbouncer", args...)
	return "postgres://shop:pg-" + secret + "@" + addr + "/shop?sslmode=disable"
}

// secureTemporal starts a server with the namespace "shop". The development server has no TLS,
// so a proxy before it wants the client certificate and the API key.
func secureTemporal(t *testing.T, c certificate) string {
	addr, port := freeAddr(t)
	serve(t, addr, "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--namespace", "shop")
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
	quiet := log.New(new(strings.Builder), "", 0)
	proxy.Transport, proxy.ErrorLog = transport, quiet
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer temporal-"+secret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(headersOnceKnown{w}, r)
	}))
	front.TLS, front.EnableHTTP2, front.Config.ErrorLog = c.server.Clone(), true, quiet
	front.StartTLS()
	t.Cleanup(front.Close)
	return front.Listener.Addr().String()
}

// headersOnceKnown hides Flush, since gRPC sends an error as headers that must also end the stream.
type headersOnceKnown struct{ http.ResponseWriter }
