package server

import (
	"crypto/tls"
	"log/slog"
	"sync"
	"time"
)

// certificateMaxAge is how soon a renewed certificate is served.
const certificateMaxAge = time.Second

// certificateFiles serves a certificate that is renewed on disk, without a restart.
type certificateFiles struct {
	cert, key string
	logger    *slog.Logger

	mu      sync.Mutex
	loaded  *tls.Certificate
	checked time.Time
	failing bool
}

func (f *certificateFiles) load() error {
	f.checked = time.Now()
	certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err == nil {
		f.loaded = &certificate
	}
	return err
}

// current keeps the old certificate while the files are unreadable or half replaced.
func (f *certificateFiles) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.checked) > certificateMaxAge {
		err := f.load()
		if err != nil && !f.failing {
			f.logger.Warn("the TLS files cannot be read again, so the old certificate stays", "error", err)
		}
		f.failing = err != nil
	}
	return f.loaded, nil
}
