package server

import (
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/certs"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// outbound says where tasks, callbacks, listeners and alerts may connect to, whom they trust, and how they identify themselves.
func (c Config) outbound() (outbound.Rules, error) {
	a := c.Access
	rules, err := outbound.Parse(a.OutboundAllow, a.OutboundDeny)
	if err != nil {
		return rules, err
	}
	config := new(tls.Config)
	if config.RootCAs, err = certs.SystemAnd(a.OutboundCA); err != nil {
		return rules, fmt.Errorf("--outbound-ca: %w", err)
	}
	if (a.OutboundCert == "") != (a.OutboundKey == "") {
		return rules, errors.New("--outbound-cert and --outbound-key must be given together")
	}
	if a.OutboundCert != "" {
		files := &certificateFiles{cert: a.OutboundCert, key: a.OutboundKey, logger: c.Logger}
		if err := files.load(); err != nil {
			return rules, fmt.Errorf("--outbound-cert and --outbound-key: %w", err)
		}
		config.GetClientCertificate = files.forServer
	}
	return rules.WithTLS(config), nil
}

// forServer sends no certificate to a server that would refuse this one, since it may do without.
func (f *certificateFiles) forServer(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	certificate, err := f.current(nil)
	if err == nil && request.SupportsCertificate(certificate) != nil {
		certificate = new(tls.Certificate)
	}
	return certificate, err
}
