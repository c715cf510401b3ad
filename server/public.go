package server

import (
	"errors"
	"net"
	"net/url"

	"github.com/attacca-engine/attacca/internal/core/validate"
)

func (c Config) checkPublicURL() error {
	if c.PublicURL != "" && !validate.IsWebURL(c.PublicURL) {
		return errors.New("--public-url must be an http or https URL")
	}
	return nil
}

// publicURL is where links lead. A server that listens on every address goes by its machine's name.
func (s *Server) publicURL(host string) string {
	if s.config.PublicURL != "" {
		return s.config.PublicURL
	}
	own, err := url.Parse(s.URL())
	if err != nil || !net.ParseIP(own.Hostname()).IsUnspecified() {
		return s.URL()
	}
	own.Host = net.JoinHostPort(host, own.Port())
	return own.String()
}
