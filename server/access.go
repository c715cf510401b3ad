package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/api"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Access says how the server is reached, and what it may reach. Keys are not settings: they are in the store.
// The files of --tls-cert and --tls-key are read again when they change.
type Access struct {
	TLSCert         string        `name:"tls-cert" env:"ATTACCA_TLS_CERT" placeholder:"FILE" predictor:"file" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey          string        `name:"tls-key" env:"ATTACCA_TLS_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`
	OutboundAllow   []string      `env:"ATTACCA_OUTBOUND_ALLOW" placeholder:"HOST" shown:"" help:"The only hosts, addresses and ranges that tasks, callbacks and alerts may reach."`
	OutboundDeny    []string      `env:"ATTACCA_OUTBOUND_DENY" placeholder:"HOST" shown:"" help:"Those that they may not reach. Link-local addresses are denied anyway."`
	OutboundCA      string        `name:"outbound-ca" env:"ATTACCA_OUTBOUND_CA" placeholder:"FILE" predictor:"file" help:"PEM certificates that HTTP tasks, callbacks and alerts trust, beside the system's."`
	OutboundCert    string        `env:"ATTACCA_OUTBOUND_CERT" placeholder:"FILE" predictor:"file" help:"Their PEM client certificate."`
	OutboundKey     string        `env:"ATTACCA_OUTBOUND_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`
	AuditRetention  time.Duration `env:"ATTACCA_AUDIT_RETENTION" type:"duration" default:"90d" help:"How long the audit log is kept."`
	TokenLifetime   time.Duration `env:"ATTACCA_TOKEN_LIFETIME" type:"duration" default:"1h" help:"How long a token from POST /api/token works."`
	SessionLifetime time.Duration `env:"ATTACCA_SESSION_LIFETIME" type:"duration" default:"8h" help:"How long a person stays signed in to the console."`
	OIDC            OIDC          `embed:""`
}

// prepareAccess checks the settings that need no store.
func (s *Server) prepareAccess() (err error) {
	a := s.config.Access
	if s.outbound, err = s.config.outbound(); err != nil || a.TLSCert+a.TLSKey == "" {
		return err
	}
	if a.TLSCert == "" || a.TLSKey == "" {
		return errors.New("--tls-cert and --tls-key must be given together")
	}
	files := &certificateFiles{cert: a.TLSCert, key: a.TLSKey, logger: s.config.Logger}
	if err := files.load(); err != nil {
		return fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	s.tls = &tls.Config{GetCertificate: files.current}
	return nil
}

func (s *Server) entryStore() store.EntryStore {
	return store.EntryStore{Store: s.clocked(s.stores.Default()), CommitEntries: func(writes ...state.EntryWrite) error { return s.home.engine.CommitEntries(writes...) }}
}

// listen reads the keys first, so that an open server is never exposed by accident.
func (s *Server) listen(ctx context.Context, address *net.TCPAddr) (err error) {
	c := s.config
	s.keys = auth.NewKeyring(s.entryStore())
	if err := s.keys.Refresh(ctx); err != nil || s.rig != nil {
		return err
	}
	switch exposed := !address.IP.IsLoopback(); {
	case c.NoAuth && s.keys.On():
		c.Logger.Warn("the store has keys, but --no-auth lets anyone in without one")
	case exposed && !c.NoAuth && !s.keys.On() && s.provider == nil:
		return fmt.Errorf("--listen %s reaches beyond this machine, and there is no key: make one with attacca keys create, or pass --no-auth to let anyone in", c.Listen)
	}
	if s.listener, err = net.ListenTCP("tcp", address); err == nil && s.tls != nil {
		s.listener = tls.NewListener(s.listener, s.tls)
	}
	return err
}

func (s *Server) access() *api.Access {
	return &api.Access{
		Service: s.authService(), Audit: s.home.api.Audit, Outbound: s.outbound, TaskType: s.home.api.TaskType,
	}
}
