package jdbc

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// certificate is httptest's, which signs itself and names 127.0.0.1 but not localhost.
func certificate(t *testing.T) (pair tls.Certificate, certFile, keyFile string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	pair = server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return pair, write("CERTIFICATE", pair.Certificate[0]), write("PRIVATE KEY", key)
}

// wantTLS tries a URL with each of some options, which it maps to the reason for a refusal or to "".
// An option that starts with "localhost " reaches the server by that name.
func wantTLS(t *testing.T, base string, cases map[string]string, connected func(rig)) {
	for options, refusal := range cases {
		address := base
		if rest, byName := strings.CutPrefix(options, "localhost "); byName {
			address, options = strings.Replace(base, "127.0.0.1", "localhost", 1), rest
		}
		if r := newRig(t, address+options, limit.Limits{}); refusal == "" {
			connected(r)
		} else {
			r.wantFailure(r.run("SELECT", "SELECT 1", ``), retriable, refusal)
		}
	}
}

// The tests' PostgreSQL has no TLS, so a proxy that takes nothing else stands before it.
func TestTLSToPostgres(t *testing.T) {
	t.Parallel()
	pair, certFile, _ := certificate(t)
	address, err := url.Parse(throughProxy(t, plain(pgtest.URL(t)), func(client, server net.Conn) {
		const sslRequestBytes = 8
		_, _ = io.CopyN(io.Discard, client, sslRequestBytes)
		_, _ = client.Write([]byte("S"))
		secured := tls.Server(client, &tls.Config{Certificates: []tls.Certificate{pair}})
		relay(secured, server, secured, server)
	}))
	if err != nil {
		t.Fatal(err)
	}
	address.Scheme, address.RawQuery = "jdbc:postgresql", "connectTimeout=10"
	trust := "&sslrootcert=" + certFile
	wantTLS(t, address.String(), map[string]string{
		"":                                     "",
		"&sslmode=require":                     "",
		"&ssl=true" + trust:                    "",
		"localhost &sslmode=verify-ca" + trust: "",
		"&ssl=true":                            "unknown authority",
		"localhost &ssl=true" + trust:          "not localhost",
	}, func(r rig) { r.wantRows("SELECT 1 AS n", ``, `{"n":1}`) })
}

func testTLSToMySQL(t *testing.T, base, certFile string) {
	trust := "&serverSslCert=" + certFile
	wantTLS(t, base, map[string]string{
		"":                                     "",
		"&sslMode=REQUIRED":                    "",
		"&sslMode=VERIFY_IDENTITY" + trust:     "",
		"localhost &sslMode=VERIFY_CA" + trust: "",
		"&sslMode=VERIFY_CA":                   "unknown authority",
		"&sslMode=VERIFY_IDENTITY":             "unknown authority",
		"localhost &sslMode=VERIFY_IDENTITY" + trust: "not localhost",
	}, func(r rig) {
		if result := r.run("SELECT", "SHOW STATUS LIKE 'Ssl_version'", ``); !strings.Contains(string(result.Output), "TLSv1") {
			t.Errorf("got %s %s", result.Output, result.Reason)
		}
	})
}
