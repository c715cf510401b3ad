package cli_test

import (
	"crypto"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// writeCertificate writes httptest's certificate, which is for 127.0.0.1 and is its own authority.
func writeCertificate(t *testing.T) (cert, key string) {
	source := httptest.NewTLSServer(nil)
	source.Close()
	pair := source.TLS.Certificates[0]
	private, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	for path, block := range map[string]*pem.Block{cert: {Type: "CERTIFICATE", Bytes: pair.Certificate[0]}, key: {Type: "PRIVATE KEY", Bytes: private}} {
		if err := os.WriteFile(path, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return cert, key
}

func TestKeysOverTLS(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	secretOf := func(c *command) string { return strings.TrimSpace(c.exits(0, "cannot be shown again").stdout.String()) }
	launch(t, "keys", "list", "--data", data).exits(1, "holds no Attacca data")
	root := secretOf(launch(t, "keys", "create", "root", "--role", "admin", "--data", data))

	cert, key := writeCertificate(t)
	launch(t, "serve", "--data", data, "--tls-cert", cert).exits(1, "--tls-key")
	url := launch(t, "serve", "--listen", "127.0.0.1:0", "--data", data, "--tls-cert", cert, "--tls-key", key).prints(`listening on (https://\S+)`)[0]
	as := func(secret string, args ...string) *command {
		return launch(t, append(args, "--server", url, "--ca", cert, "--key", secret)...)
	}
	launch(t, "list", "--server", url, "--key", root).exits(1, "certificate")
	as("", "list").exits(1, "ATTACCA_KEY")

	shop := secretOf(as(root, "keys", "create", "shop", "--role", "operator"))
	as(shop, "apply", "../../examples/hello.json").exits(1, "needs the role admin")
	as(root, "apply", "../../examples/hello.json").exits(0)
	id := strings.TrimSpace(as(shop, "start", "hello").exits(0).stdout.String())
	beside := secretOf(launch(t, "keys", "create", "packer", "--role", "worker", "--task-type", "a,b*", "--data", data))
	as(beside, "get", id, "--json").exits(0, `"createdBy": "shop"`)

	as(root, "keys", "list").exits(0, `^packer +worker +a,b\* .* -$`, `^shop +operator .* root$`)
	as(root, "keys", "create", "shop", "--role", "viewer").exits(1, "exists")
	as(root, "keys", "revoke", "shop").exits(0)
	as(shop, "list").exits(1, "revoked")
	launch(t, "keys", "revoke", "shop", "--data", data).exits(1, "no such key")
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	t.Parallel()
	cert, key := writeCertificate(t)
	url := launch(t, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir(), "--tls-cert", cert, "--tls-key", key).prints(`listening on (https://\S+)`)[0]
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		t.Fatal(err)
	}
	signer := pair.PrivateKey.(crypto.Signer)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "renewed"}, IPAddresses: pair.Leaf.IPAddresses, NotAfter: time.Now().Add(time.Hour)}
	renewed, err := x509.CreateCertificate(rand.Reader, template, template, signer.Public(), signer)
	if err == nil {
		err = os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: renewed}), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(1100 * time.Millisecond) // the files are read at most once a second
	launch(t, "list", "--server", url, "--ca", cert).exits(0)
}
