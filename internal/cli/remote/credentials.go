package remote

import (
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/api"
)

// Credentials are how a command proves itself to a server, and checks that server.
type Credentials struct {
	Key string `env:"ATTACCA_KEY" placeholder:"KEY" help:"The secret of an access key. Prefer the variable, since flags show in the process list."`
	CA  string `name:"ca" env:"ATTACCA_CA" placeholder:"FILE" predictor:"file" help:"Check an https server against these PEM certificates, not the system's."`
}

// Apply gives the credentials to a client.
func (c Credentials) Apply(client *api.Client) error {
	client.UseKey(strings.TrimSpace(c.Key))
	if c.CA == "" {
		return nil
	}
	certificates, err := os.ReadFile(c.CA)
	if err != nil {
		return fmt.Errorf("--ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return fmt.Errorf("--ca: %s holds no PEM certificate", c.CA)
	}
	client.Trust(roots)
	return nil
}

// AfterApply is kong's hook, called once the flags are read.
func (t *Target) AfterApply() error { return t.Apply(&t.Server) }
