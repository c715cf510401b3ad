// Package settings declares the server's settings once. Each is a flag, an
// ATTACCA_* variable and a key of a YAML file, in that order of precedence.
package settings

import (
	"io"
	"log/slog"
)

// Server holds every setting of a server.
type Server struct {
	Listen string `env:"ATTACCA_LISTEN" default:"127.0.0.1:8080" help:"The address to listen on; port 0 picks a free one."`
	NoAuth bool   `env:"ATTACCA_NO_AUTH" help:"Ignore keys, and allow listening beyond loopback: anyone who reaches the port has full control."`
	Access `group:"Access"`
	Store
	SecretKey string `env:"ATTACCA_SECRET_KEY" placeholder:"KEY" help:"Encrypts stored secrets; the same on every node. With SQLite one is generated in the data folder."`
	Scripts
	Retain         Duration `env:"ATTACCA_RETAIN" placeholder:"AGE" help:"Remove runs this long after they end, such as 30d. By default they are kept."`
	RetainWorkflow Ages     `env:"ATTACCA_RETAIN_WORKFLOW" placeholder:"NAME=AGE,..." help:"The same for single workflows, overriding --retain."`
	Archive        string   `env:"ATTACCA_ARCHIVE" placeholder:"DIR" predictor:"folder" help:"Write runs to this folder as JSON Lines before retention removes them."`
	EventRetention Duration `env:"ATTACCA_EVENT_RETENTION" default:"7d" help:"How long the event log, the ids of handled messages and finished callbacks are kept."`
	LogLevel       string   `env:"ATTACCA_LOG_LEVEL" enum:"debug,info,warn,error" default:"info" help:"The least level logged: ${enum}."`
	LogFormat      string   `env:"ATTACCA_LOG_FORMAT" enum:"text,json" default:"text" help:"The form of the log: ${enum}."`
	WebhookSecret  string   `env:"ATTACCA_WEBHOOK_SECRET" placeholder:"whsec_..." help:"Signs callbacks; during a rotation give two, with a comma between. By default one is generated and kept in the store."`
	Telemetry      `group:"Monitoring"`
	PublicURL      string `env:"ATTACCA_PUBLIC_URL" placeholder:"URL" help:"Where people reach the console, for the links in alerts. By default, the address that is listened on."`
	Limits         `group:"Limits"`
	Listeners      `group:"Listeners"`
	NoConsume      bool `env:"ATTACCA_NO_CONSUME" group:"Brokers" help:"Leave reading brokers to other nodes. This one still publishes."`
	Brokers        `group:"Brokers"`
}

// Store says where the data is.
type Store struct {
	Data string `env:"ATTACCA_DATA" default:"./attacca-data" predictor:"folder" help:"The folder of the SQLite database."`
	DB   string `env:"ATTACCA_DB" placeholder:"URL" help:"A PostgreSQL database (postgres://...)."`
}

// Scripts says what definitions may run and read.
type Scripts struct {
	AllowEnv      []string `env:"ATTACCA_ALLOW_ENV" placeholder:"NAME" help:"The server's variables that $${NAME} may read."`
	Python        string   `env:"ATTACCA_PYTHON" placeholder:"PATH" predictor:"file" help:"The interpreter for the python evaluator, which is off without one."`
	ScriptTimeout Duration `env:"ATTACCA_SCRIPT_TIMEOUT" default:"4s" help:"The time that one script may take."`
	ScriptMemory  Size     `env:"ATTACCA_SCRIPT_MEMORY" default:"256MB" help:"The memory that one script may use."`
}

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// Logger returns the log that the settings ask for.
func (s Server) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: logLevels[s.LogLevel]}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
