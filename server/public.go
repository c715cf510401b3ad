package server

import (
	"errors"
	"net"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/route"
)

func (c Config) checkPublicURL() error {
	if c.PublicURL != "" && !validate.IsWebURL(c.PublicURL) {
		return errors.New("--public-url must be an http or https URL")
	}
	return nil
}

// publicURL is where the links of a namespace lead.
func (s *Server) publicURL(namespace string) string {
	return strings.TrimRight(s.publicRoot(), "/") + route.NamespacePath(namespace)
}

// publicRoot goes by the machine's name for a server that listens on every address.
func (s *Server) publicRoot() string {
	if s.config.PublicURL != "" {
		return s.config.PublicURL
	}
	own, err := url.Parse(s.URL())
	if err != nil || !net.ParseIP(own.Hostname()).IsUnspecified() {
		return s.URL()
	}
	own.Host = net.JoinHostPort(s.hostname, own.Port())
	return own.String()
}
