// Package settings reads the settings that [server.Config] declares. Each is a flag, an
// ATTACCA_* variable and a key of a YAML file, in that order of precedence.
package settings

import (
	"io"
	"log/slog"
	"time"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/server"
)

// Server is the flags of attacca serve. Only a command line has use for those of the log: a program gives Config a Logger.
type Server struct {
	server.Config
	LogLevel  string `env:"ATTACCA_LOG_LEVEL" enum:"debug,info,warn,error" default:"info" help:"The least level logged: ${enum}."`
	LogFormat string `env:"ATTACCA_LOG_FORMAT" enum:"text,json" default:"text" help:"The form of the log: ${enum}."`
}

// Store is the settings that the commands on a store have too.
type Store struct {
	Data string `env:"ATTACCA_DATA" default:"./attacca-data" predictor:"folder" help:"The folder of the SQLite database."`
	DB   string `env:"ATTACCA_DB" placeholder:"URL" help:"A PostgreSQL database (postgres://...)."`
}

// Files is the settings that attacca backup has too.
type Files server.Files

// Databases is a setting that attacca run has too.
type Databases struct {
	Connections map[string]string `name:"connection" env:"ATTACCA_CONNECTION" type:"urls" placeholder:"NAME=URL" help:"A PostgreSQL or MySQL database that tasks may use by its name; repeat for more."`
}

// Scripts is the settings that attacca run and attacca test have too.
type Scripts struct {
	AllowEnv      []string      `env:"ATTACCA_ALLOW_ENV" placeholder:"NAME" help:"The server's variables that $${NAME} may read."`
	Python        string        `env:"ATTACCA_PYTHON" placeholder:"PATH" predictor:"file" help:"The interpreter for the python evaluator, which is off without one."`
	ScriptTimeout time.Duration `env:"ATTACCA_SCRIPT_TIMEOUT" type:"duration" default:"4s" help:"The time that one script may take."`
	ScriptMemory  int64         `env:"ATTACCA_SCRIPT_MEMORY" type:"size" default:"256MB" help:"The memory that one script may use."`
}

// NewParser returns a parser for a grammar that holds settings.
func NewParser(grammar any, options ...kong.Option) *kong.Kong {
	return kong.Must(grammar, append(options,
		kong.NamedMapper("duration", number(limit.ParseDuration)), kong.NamedMapper("size", number(limit.ParseSize)),
		kong.NamedMapper("ages", kong.MapperFunc(decodeAges)), kong.NamedMapper("urls", kong.MapperFunc(decodeURLs)),
	)...)
}

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// NewLogger returns the log that the settings ask for.
func (s Server) NewLogger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: logLevels[s.LogLevel]}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
