package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// WithTLS returns rules whose transports use a configuration.
func (r Rules) WithTLS(config *tls.Config) Rules {
	r.tls = config
	return r
}

// Trust adds the certificates of a PEM file to a pool.
func Trust(pool *x509.CertPool, file string) error {
	pem, err := os.ReadFile(file)
	if err == nil && !pool.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", file)
	}
	return err
}

// TrustAlso returns the system's authorities and those of a PEM file. Without a file it returns nil, which stands for the system's.
func TrustAlso(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	return pool, Trust(pool, file)
}
