package cli

import (
	"context"
	"runtime"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/server"
)

type serveCommand struct {
	settings.File
	settings.Server
}

func (c *serveCommand) Run(ctx context.Context, out *console.Console) error {
	defer runtime.KeepAlive(ballast())
	node, err := server.Open(ctx, serverConfig(c.Server, out))
	if err != nil {
		return err
	}
	out.Line("Attacca is listening on %s", node.URL())
	return node.Run(ctx)
}

// ballast spaces out garbage collections, which a small heap would bring on many times a second.
// Its pages are never touched, so they take no memory.
func ballast() []byte { return make([]byte, 32<<20) }

func serverConfig(s settings.Server, out *console.Console) server.Config {
	return server.Config{
		Listen:         s.Listen,
		Data:           s.Data,
		DB:             s.DB,
		NoAuth:         s.NoAuth,
		SecretKey:      s.SecretKey,
		AllowEnv:       s.AllowEnv,
		Python:         s.Python,
		ScriptTimeout:  time.Duration(s.ScriptTimeout),
		ScriptMemory:   int64(s.ScriptMemory),
		Retain:         time.Duration(s.Retain),
		RetainWorkflow: s.RetainWorkflow,
		Archive:        s.Archive,
		EventRetention: time.Duration(s.EventRetention),
		Brokers:        server.Brokers(s.Brokers),
		NoConsume:      s.NoConsume,
		WebhookSecret:  s.WebhookSecret,
		PublicURL:      s.PublicURL,
		Listeners:      server.Listeners(s.Listeners),
		Telemetry:      server.Telemetry(s.Telemetry),
		Access: server.Access{
			TLSCert: s.TLSCert, TLSKey: s.TLSKey, OutboundAllow: s.OutboundAllow, OutboundDeny: s.OutboundDeny,
			OutboundCA: s.OutboundCA, OutboundCert: s.OutboundCert, OutboundKey: s.OutboundKey,
			AuditRetention: time.Duration(s.AuditRetention),
		},
		Limits: server.Limits{
			Body: int64(s.MaxBody), HTTPResponse: int64(s.MaxHTTPResponse), LogLine: int64(s.MaxLogLine), RequestMemory: int64(s.MaxRequestMemory),
			JSONDepth: s.MaxJSONDepth, DefinitionDepth: s.MaxDefinitionDepth, WorkflowDepth: s.MaxWorkflowDepth, ForkWidth: s.MaxForkWidth,
			Inbox: s.MaxInbox, Page: s.MaxPage, Requests: s.MaxRequests, ClientTimeout: time.Duration(s.ClientTimeout),
		},
		Logger: s.Logger(out.Stderr()),
	}
}
