package server

import (
	"net/http"
	"time"

	"github.com/attacca-engine/attacca/internal/base/limit"
)

const (
	maxHeaderTime = 30 * time.Second
	maxIdleTime   = 10 * time.Minute
	// maxHeaderBytes has room for the longest search query, percent-encoded.
	maxHeaderBytes = 256 << 10
)

func (c Config) limits() limit.Limits { return limit.Limits(c.Limits).OrDefaults() }

// boundClients keeps slow clients from holding connections. A route that waits sets its write deadline anew when it replies.
func (c Config) boundClients(server *http.Server) {
	timeout := c.limits().ClientTimeout
	server.ReadHeaderTimeout, server.ReadTimeout, server.WriteTimeout = min(timeout, maxHeaderTime), timeout, timeout
	server.IdleTimeout, server.MaxHeaderBytes = maxIdleTime, maxHeaderBytes
}
