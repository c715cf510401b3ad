package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/broker/brokers"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/internal/observe/telemetry"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/task/ai"
)

// The defaults of Config.
const (
	DefaultListen = "127.0.0.1:8080"
	DefaultData   = "attacca-data"
)

// Config holds a server's settings. The zero value serves SQLite in DefaultData on DefaultListen. DB, if set, takes the place of Data.
//
// A field is a setting's one declaration. Its tags make it a flag of attacca serve, a variable and a key of the settings file,
// and say what it does. The tag shown lists it at /api/admin/config, and so is never on a secret. Sizes are in bytes.
// A zero field stands for its default, but for Telemetry.TraceRatio.
type Config struct {
	Listen         string                   `env:"ATTACCA_LISTEN" default:"127.0.0.1:8080" shown:"" help:"The address to listen on; port 0 picks a free one."`
	NoAuth         bool                     `env:"ATTACCA_NO_AUTH" help:"Ignore keys, and allow listening beyond loopback: anyone who reaches the port has full control."`
	Access         Access                   `embed:"" group:"Access"`
	Data           string                   `env:"ATTACCA_DATA" default:"./attacca-data" predictor:"folder" help:"The folder of the SQLite database."`
	DB             string                   `env:"ATTACCA_DB" placeholder:"URL" help:"A PostgreSQL database (postgres://...)."`
	SecretKey      string                   `env:"ATTACCA_SECRET_KEY" placeholder:"KEY" help:"Encrypts stored secrets; the same on every node. With SQLite one is generated in the data folder."`
	Connections    map[string]string        `name:"connection" env:"ATTACCA_CONNECTION" type:"urls" placeholder:"NAME=URL" help:"A PostgreSQL or MySQL database that tasks may use by its name; repeat for more."`
	AllowEnv       []string                 `env:"ATTACCA_ALLOW_ENV" placeholder:"NAME" shown:"" help:"The server's variables that $${NAME} may read."`
	Python         string                   `env:"ATTACCA_PYTHON" placeholder:"PATH" predictor:"file" shown:"" help:"The interpreter for the python evaluator, which is off without one."`
	ScriptTimeout  time.Duration            `env:"ATTACCA_SCRIPT_TIMEOUT" type:"duration" default:"4s" shown:"" help:"The time that one script may take."`
	ScriptMemory   int64                    `env:"ATTACCA_SCRIPT_MEMORY" type:"size" default:"256MB" shown:"" help:"The memory that one script may use."`
	Retain         time.Duration            `env:"ATTACCA_RETAIN" type:"duration" placeholder:"AGE" shown:"" help:"Remove runs this long after they end, such as 30d. By default they are kept."`
	RetainWorkflow map[string]time.Duration `env:"ATTACCA_RETAIN_WORKFLOW" type:"ages" placeholder:"NAME=AGE,..." help:"The same for single workflows, overriding --retain."`
	Archive        string                   `env:"ATTACCA_ARCHIVE" placeholder:"DIR" predictor:"folder" help:"Write runs to this folder as JSON Lines before retention removes them."`
	EventRetention time.Duration            `env:"ATTACCA_EVENT_RETENTION" type:"duration" default:"7d" help:"How long the event log, the ids of handled messages and finished callbacks are kept."`
	WebhookSecret  string                   `env:"ATTACCA_WEBHOOK_SECRET" placeholder:"whsec_..." help:"Signs callbacks; during a rotation give two, with a comma between. By default one is generated and kept in the store."`
	Telemetry      Telemetry                `embed:"" group:"Monitoring"`
	PublicURL      string                   `env:"ATTACCA_PUBLIC_URL" placeholder:"URL" help:"Where people reach the console, for the links in alerts. By default, the address that is listened on."`
	Limits         Limits                   `embed:"" group:"Limits"`
	Files          Files                    `embed:"" group:"Files"`
	Listeners      Listeners                `embed:"" group:"Listeners"`
	NoConsume      bool                     `env:"ATTACCA_NO_CONSUME" group:"Brokers" help:"Leave reading brokers to other nodes. This one still publishes."`
	Brokers        Brokers                  `embed:"" group:"Brokers"`
	AI             AI                       `embed:"" group:"Models"`
	// Logger defaults to [slog.Default].
	Logger *slog.Logger `kong:"-"`
}

// These groups of settings are declared by the parts that use them.
type (
	// AI says how to reach model providers. The zero value has the presets, which the usual variables configure.
	AI ai.Settings
	// Brokers says how to reach message brokers. The zero value contacts none.
	Brokers brokers.Config
	// Limits bound what a request or a run may take of a node.
	Limits limit.Limits
	// Listeners are told of runs and tasks across the server, in Conductor's formats. The zero value has none.
	Listeners notify.Listeners
	// Telemetry is about metrics and traces. The zero value serves metrics and exports no spans.
	Telemetry telemetry.Settings
)

func (c Config) withDefaults() Config {
	c.Listen, c.Data, c.Logger = cmp.Or(c.Listen, DefaultListen), cmp.Or(c.Data, DefaultData), cmp.Or(c.Logger, slog.Default())
	c.ScriptTimeout, c.ScriptMemory = cmp.Or(c.ScriptTimeout, script.DefaultTimeout), cmp.Or(c.ScriptMemory, script.DefaultMemoryBytes)
	return c
}

func (c Config) retention() retention.Policy {
	return retention.Policy{Age: c.Retain, ByWorkflow: c.RetainWorkflow, Archive: c.Archive}
}

func (c Config) deliveries() notify.Options {
	return notify.Options{Secret: c.WebhookSecret, Listeners: notify.Listeners(c.Listeners), Retention: c.EventRetention}
}

// settings are what /api/admin/config shows.
func (c Config) settings() map[string]string {
	settings := map[string]string{"store": "sqlite"}
	if c.DB != "" {
		settings["store"] = "postgres"
	}
	addShown(settings, reflect.ValueOf(c))
	return settings
}

// addShown names each setting as its flag is named, which its variable spells out.
func addShown(settings map[string]string, group reflect.Value) {
	for field, value := range group.Fields() {
		if _, shown := field.Tag.Lookup("shown"); shown {
			name := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(field.Tag.Get("env"), "ATTACCA_"), "_", "-"))
			settings[name] = fmt.Sprint(value)
			if list, ok := reflect.TypeAssert[[]string](value); ok {
				settings[name] = strings.Join(list, ",")
			}
		} else if value.Kind() == reflect.Struct {
			addShown(settings, value)
		}
	}
}

// Version returns the version of the module that was built.
func Version() string {
	const module = "github.com/attacca-engine/attacca"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, built := range append(info.Deps, &info.Main) {
			if built.Path == module && built.Version != "" && built.Version != "(devel)" {
				return built.Version
			}
		}
	}
	return "devel"
}
