package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/internal/script"
)

// The defaults of Config.
const (
	DefaultListen = "127.0.0.1:8080"
	DefaultData   = "attacca-data"
)

// Config holds a server's settings. The zero value serves SQLite in DefaultData on DefaultListen.
type Config struct {
	// Listen is host:port. Port 0 picks a free one.
	Listen string
	// PublicURL is where people reach the console, for the links in alerts. It defaults to the address that is listened on.
	PublicURL string
	// Data is the folder for SQLite. It is not used if DB is set.
	Data string
	// DB is a PostgreSQL URL.
	DB string
	// NoAuth ignores the store's keys and allows listening beyond loopback: anyone who can connect may do anything.
	NoAuth bool
	Access Access
	Limits Limits
	// SecretKey encrypts stored secrets, and must be the same on every node. With SQLite one is made if it is empty.
	SecretKey string
	// AllowEnv lists the server's variables that ${NAME} may read.
	AllowEnv []string
	// Python is the interpreter for the python evaluator, which is off without one.
	Python        string
	ScriptTimeout time.Duration
	// ScriptMemory is in bytes, for each process that runs scripts.
	ScriptMemory int64
	// Retain is how long ended runs are kept; 0 is for ever. RetainWorkflow overrides it by workflow name.
	Retain         time.Duration
	RetainWorkflow map[string]time.Duration
	// Archive is a folder where runs are written as JSON Lines before retention deletes them.
	Archive string
	// EventRetention is how long the event log and finished callbacks are kept. It defaults to 7 days.
	EventRetention time.Duration
	// WebhookSecret signs callbacks: whsec_ and base64, or several such keys with commas between.
	// If it is empty, one is made and kept in the store.
	WebhookSecret string
	Listeners     Listeners
	Brokers       Brokers
	// NoConsume keeps this node from reading brokers. It still publishes to them.
	NoConsume bool
	Telemetry Telemetry
	Logger    *slog.Logger
}

// Brokers holds the settings of the message brokers, each named for its flag in docs/reference/brokers.md.
// A broker whose address is not set is never contacted.
type Brokers struct {
	// KafkaBrokers lists host:port. KafkaSASL is PLAIN (the default with a user), SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM.
	KafkaBrokers                        []string
	KafkaGroup, KafkaDLQ                string
	KafkaSASL, KafkaUser, KafkaPassword string
	// KafkaTLS turns TLS on, as does any of the files. For every broker, the files are PEM.
	KafkaTLS                     bool
	KafkaCA, KafkaCert, KafkaKey string

	// NATSURL serves nats and jsm. NATSCreds and the TLS files serve nats_stream too.
	NATSURL, NATSCreds               string
	NATSCA, NATSCert, NATSKey        string
	JSMPrefix                        string
	JSMReplicas                      int
	NATSStreamURL, NATSStreamCluster string

	AMQPURL                   string
	AMQPCA, AMQPCert, AMQPKey string

	// SQSRegion turns sqs on. Credentials come from where the AWS SDK looks for them.
	SQSRegion, SQSEndpoint string
	SQSCA, SQSCert, SQSKey string

	// KafkaCompression is none (the default), gzip, snappy, lz4 or zstd.
	KafkaCompression string
	// KafkaTokenURL gives OAUTHBEARER its tokens. KafkaUser and KafkaPassword are then the client's id and secret.
	KafkaTokenURL   string
	KafkaScopes     []string
	KafkaExtensions map[string]string

	// WaitCompleted and WaitFailed are the events, as provider:destination, whose messages end WAIT tasks.
	WaitCompleted, WaitFailed string
}

func (c Config) withDefaults() Config {
	c.Listen, c.Data, c.Logger = cmp.Or(c.Listen, DefaultListen), cmp.Or(c.Data, DefaultData), cmp.Or(c.Logger, slog.Default())
	c.ScriptTimeout, c.ScriptMemory = cmp.Or(c.ScriptTimeout, script.DefaultTimeout), cmp.Or(c.ScriptMemory, script.DefaultMemoryBytes)
	return c
}

func (c Config) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen %s: %w", c.Listen, err)
	}
	return address, nil
}

func (c Config) retention() retention.Policy {
	return retention.Policy{Age: c.Retain, ByWorkflow: c.RetainWorkflow, Archive: c.Archive}
}

// settings are what /admin/config shows. They hold no secret.
func (c Config) settings() map[string]string {
	settings := map[string]string{
		"listen": c.Listen, "store": "sqlite", "allow-env": strings.Join(c.AllowEnv, ","), "python": c.Python,
		"script-timeout": c.ScriptTimeout.String(), "script-memory": strconv.FormatInt(c.ScriptMemory, 10), "retain": c.Retain.String(),
	}
	settings["outbound-allow"], settings["outbound-deny"] = strings.Join(c.Access.OutboundAllow, ","), strings.Join(c.Access.OutboundDeny, ",")
	if c.DB != "" {
		settings["store"] = "postgres"
	}
	return settings
}

func (c Config) checkDB() error {
	if parsed, err := url.Parse(c.DB); err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return fmt.Errorf("--db must be a URL such as postgres://user@host/database")
	}
	return nil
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
