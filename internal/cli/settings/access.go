package settings

// Access says how the server is reached, and what it may reach.
type Access struct {
	TLSCert        string   `name:"tls-cert" env:"ATTACCA_TLS_CERT" placeholder:"FILE" predictor:"file" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey         string   `name:"tls-key" env:"ATTACCA_TLS_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`
	OutboundAllow  []string `env:"ATTACCA_OUTBOUND_ALLOW" placeholder:"HOST" help:"The only hosts, addresses and ranges that tasks, callbacks and alerts may reach."`
	OutboundDeny   []string `env:"ATTACCA_OUTBOUND_DENY" placeholder:"HOST" help:"Those that they may not reach. Link-local addresses are denied anyway."`
	OutboundCA     string   `name:"outbound-ca" env:"ATTACCA_OUTBOUND_CA" placeholder:"FILE" predictor:"file" help:"PEM certificates that HTTP tasks, callbacks and alerts trust, beside the system's."`
	OutboundCert   string   `env:"ATTACCA_OUTBOUND_CERT" placeholder:"FILE" predictor:"file" help:"Their PEM client certificate."`
	OutboundKey    string   `env:"ATTACCA_OUTBOUND_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`
	AuditRetention Duration `env:"ATTACCA_AUDIT_RETENTION" default:"90d" help:"How long the audit log is kept."`
}
