// Package certs reads the certificate authorities that a client trusts.
package certs

import (
	"crypto/x509"
	"fmt"
	"os"
)

// Add adds the certificates of a PEM file to a pool.
func Add(pool *x509.CertPool, file string) error {
	pem, err := os.ReadFile(file)
	if err == nil && !pool.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", file)
	}
	return err
}

// SystemAnd returns the system's authorities and those of a PEM file. Without a file it returns nil, which stands for the system's.
func SystemAnd(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	return pool, Add(pool, file)
}
