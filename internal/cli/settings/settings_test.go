package settings_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/server"
)

const day = 24 * time.Hour

func parse(t *testing.T, file string, args ...string) (settings.Server, error) {
	t.Helper()
	if file != "" {
		path := filepath.Join(t.TempDir(), "attacca.yaml")
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("ATTACCA_CONFIG", path)
	}
	var command struct {
		settings.File
		settings.Server
	}
	_, err := settings.NewParser(&command).Parse(args)
	return command.Server, err
}

func TestEverySettingHasThreeSources(t *testing.T) {
	want := settings.Server{LogLevel: "warn", LogFormat: "json", Config: server.Config{
		Listen: ":9", NoAuth: true, Data: "d", DB: "postgres://h/d", SecretKey: "0123", Connections: map[string]string{"c": "mysql://h/d"},
		AllowEnv: []string{"A", "B"}, Python: "py", ScriptTimeout: time.Second, ScriptMemory: 1 << 30,
		Retain: 30 * day, RetainWorkflow: map[string]time.Duration{"a": day, "b=c": time.Hour}, Archive: "old",
		EventRetention: 2 * day, NoConsume: true,
		WebhookSecret: "whsec_AA==", PublicURL: "p",
		Limits: server.Limits{
			Body: 1, JSONDepth: 2, DefinitionDepth: 3, WorkflowDepth: 4, ForkWidth: 5, HTTPResponse: 6, LogLine: 7, File: 14,
			SQLRows: 12, SQLResult: 13, SQLTime: time.Minute,
			Inbox: 8, Page: 9, Requests: 10, RequestMemory: 11, ClientTimeout: time.Second,
		},
		Access: server.Access{
			TLSCert: "c", TLSKey: "k", OutboundAllow: []string{"a", "*.b"}, OutboundDeny: []string{"10.0.0.0/8"}, AuditRetention: day,
			OutboundCA: "v32", OutboundCert: "v33", OutboundKey: "v34", TokenLifetime: time.Minute, SessionLifetime: day,
			OIDC: server.OIDC{
				Issuer: "o1", ClientID: "o2", ClientSecret: "o3", CLIClientID: "o4", Role: []string{"a=admin", "b=viewer@c+d"},
				Audience: []string{"o5"}, Scopes: []string{"o6"}, NameClaim: "o7", GroupsClaim: "o8", CA: "o9",
			},
		},
		AI:        server.AI{NoAI: true, Providers: map[string]string{"a": "responses:http://h", "b": "openai"}, ProviderKeys: map[string]string{"a": "k="}},
		Files:     server.Files{Bucket: "f1", Endpoint: "f2", Region: "f3"},
		Telemetry: server.Telemetry{MetricNames: 9, OTLPEndpoint: "o", TraceRatio: 0.5},
		Listeners: server.Listeners{
			WorkflowURL: "w", WorkflowEvents: []string{"paused"}, TaskURL: "t", TaskStatuses: []string{"FAILED"}, Queues: true,
			Kafka: true, KafkaTopic: "all", KafkaTopics: map[string]string{"paused": "p"}, JSON: true,
		},
		Brokers: server.Brokers{
			KafkaBrokers: []string{"a:1", "b:2"}, KafkaGroup: "v1", KafkaDLQ: "v2", KafkaSASL: "v3", KafkaUser: "v4",
			KafkaPassword: "v5", KafkaTLS: true, KafkaCA: "v7", KafkaCert: "v8", KafkaKey: "v9",
			NATSURL: "v10", NATSCreds: "v11", NATSCA: "v12", NATSCert: "v13", NATSKey: "v14",
			JSMPrefix: "v15", JSMReplicas: 3, NATSStreamURL: "v17", NATSStreamCluster: "v18", AMQPURL: "v19",
			AMQPCA: "v20", AMQPCert: "v21", AMQPKey: "v22", SQSRegion: "v23", SQSEndpoint: "v24",
			SQSCA: "v25", SQSCert: "v26", SQSKey: "v27",
			KafkaCompression: "v28", KafkaTokenURL: "v29", KafkaScopes: []string{"r", "w"}, KafkaExtensions: map[string]string{"a": "b", "c": "d"},
			WaitCompleted: "v30", WaitFailed: "v31",
		},
	}}
	values := map[string]string{
		"listen": ":9", "no-auth": "true", "data": "d", "db": "postgres://h/d", "secret-key": "0123", "allow-env": "A,B",
		"python": "py", "script-timeout": "1s", "script-memory": "1GB", "retain": "30d", "retain-workflow": "a=1d,b=c=1h",
		"archive": "old", "event-retention": "2d", "log-level": "warn", "log-format": "json", "no-consume": "true",
		"webhook-secret": "whsec_AA==", "listener-workflow-url": "w", "listener-workflow-events": "paused", "listener-task-url": "t",
		"listener-task-statuses": "FAILED", "listener-queues": "true", "listener-kafka": "true", "listener-kafka-topic": "all",
		"listener-kafka-topics": "paused=p", "listener-json": "true", "public-url": "p",
		"max-body": "1", "max-json-depth": "2", "max-definition-depth": "3", "max-workflow-depth": "4", "max-fork-width": "5", "max-http-response": "6",
		"max-sql-rows": "12", "max-sql-result": "13", "max-sql-time": "1m", "connection": "c=mysql://h/d",
		"max-log-line": "7", "max-inbox": "8", "max-page": "9", "max-requests": "10", "max-request-memory": "11", "client-timeout": "1s",
		"tls-cert": "c", "tls-key": "k", "outbound-allow": "a,*.b", "outbound-deny": "10.0.0.0/8", "audit-retention": "1d",
		"no-ai": "true", "provider": "a=responses:http://h,b=openai", "provider-key": "a=k=",
		"max-file": "14", "files-bucket": "f1", "files-endpoint": "f2", "files-region": "f3",
		"metric-names": "9", "otlp-endpoint": "o", "trace-ratio": "0.5",
		"kafka-brokers": "a:1,b:2", "kafka-group": "v1", "kafka-dlq": "v2", "kafka-sasl": "v3", "kafka-user": "v4",
		"kafka-password": "v5", "kafka-tls": "true", "kafka-ca": "v7", "kafka-cert": "v8", "kafka-key": "v9",
		"nats-url": "v10", "nats-creds": "v11", "nats-ca": "v12", "nats-cert": "v13", "nats-key": "v14",
		"jsm-prefix": "v15", "jsm-replicas": "3", "nats-stream-url": "v17", "nats-stream-cluster": "v18", "amqp-url": "v19",
		"amqp-ca": "v20", "amqp-cert": "v21", "amqp-key": "v22", "sqs-region": "v23", "sqs-endpoint": "v24",
		"sqs-ca": "v25", "sqs-cert": "v26", "sqs-key": "v27",
		"kafka-compression": "v28", "kafka-token-url": "v29", "kafka-scopes": "r,w", "kafka-extensions": "a=b,c=d", "wait-completed": "v30", "wait-failed": "v31",
		"outbound-ca": "v32", "outbound-cert": "v33", "outbound-key": "v34", "token-lifetime": "1m", "session-lifetime": "1d",
		"oidc-issuer": "o1", "oidc-client-id": "o2", "oidc-client-secret": "o3", "oidc-cli-client-id": "o4", "oidc-role": "a=admin,b=viewer@c+d",
		"oidc-audience": "o5", "oidc-scopes": "o6", "oidc-name-claim": "o7", "oidc-groups-claim": "o8", "oidc-ca": "o9",
	}
	for _, source := range []string{"flags", "variables", "file"} {
		t.Run(source, func(t *testing.T) {
			var args []string
			var file string
			for name, value := range values {
				switch source {
				case "flags":
					args = append(args, "--"+name+"="+value)
				case "variables":
					t.Setenv("ATTACCA_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_")), value)
				default:
					file += name + ": " + value + "\n"
				}
			}
			if got, err := parse(t, file, args...); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
		})
	}
}

func TestPrecedence(t *testing.T) {
	t.Setenv("ATTACCA_DATA", "variable")
	t.Setenv("ATTACCA_ARCHIVE", "variable")
	t.Setenv("ATTACCA_ALLOW_ENV", "variable")
	got, err := parse(t, "data: file\narchive: file\npython: file\nallow-env: [file]\nno-auth: true\nlisten:\n",
		"--data=flag", "--allow-env=one", "--allow-env=two", "--no-auth=false")
	if err != nil || got.Data != "flag" || got.Archive != "variable" || got.Python != "file" || got.Listen != "127.0.0.1:8080" ||
		got.NoAuth || strings.Join(got.AllowEnv, " ") != "one two" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestListsAndMappingsInTheFile(t *testing.T) {
	got, err := parse(t, "\uFEFFallow-env:\r\n  - A\r\n  - B\r\nretain-workflow:\r\n  \"a, b\": 1d12h\r\n  c: 0\r\n")
	if err != nil || strings.Join(got.AllowEnv, " ") != "A B" || !reflect.DeepEqual(got.RetainWorkflow, map[string]time.Duration{"a, b": 36 * time.Hour, "c": 0}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestFaultsInTheFile(t *testing.T) {
	for file, want := range map[string]string{
		"data: d\nport: 80":             "attacca.yaml:2:1: port: unknown setting; the settings are listen, ",
		"scriptTimeout: 1s":             "attacca.yaml:1:1: scriptTimeout: unknown setting; write script-timeout",
		"\nretain: 30":                  `attacca.yaml:2:1: retain: expected a length of time such as 90s, 12h or 30d, but found "30"`,
		"log-level: loud":               "attacca.yaml:1:1: log-level: expected one of debug, info, warn, error",
		"no-auth: perhaps":              "attacca.yaml:1:1: no-auth: ",
		"data: [a, b]":                  "attacca.yaml:1:1: data: expected one value, but found a list",
		"listen:\n  port: 80":           "attacca.yaml:1:1: listen: expected a value, but found a mapping",
		"retain-workflow:\n  a: always": "attacca.yaml:1:1: retain-workflow: a: expected a length of time",
		"- listen":                      "attacca.yaml:1:1: expected settings",
		"data: a\n---\ndata: b":         "attacca.yaml:3:1: settings are one YAML document",
	} {
		if _, err := parse(t, file, "--retain=1d"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v; want %s", file, err, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "250ms": 250 * time.Millisecond, "30d": 30 * day, "1.5d": 36 * time.Hour, "1d90m": day + 90*time.Minute} {
		if got, err := parse(t, "", "--retain="+text); err != nil || got.Retain != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "30", "d", "-1h", "-1d", "1d-1h", "1d5", "1w", "999999d"} {
		if _, err := parse(t, "", "--retain="+text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestSize(t *testing.T) {
	for text, want := range map[string]int64{"1024": 1024, "256MB": 256 << 20, "256 mib": 256 << 20, "1.5G": 3 << 29, "64Ki": 64 << 10} {
		if got, err := parse(t, "", "--max-body="+text); err != nil || got.Limits.Body != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "MB", "-1MB", "1,5GB", "99999999TB"} {
		if _, err := parse(t, "", "--max-body="+text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestLogger(t *testing.T) {
	var log bytes.Buffer
	logger := settings.Server{LogLevel: "warn", LogFormat: "json"}.NewLogger(&log)
	logger.Info("hidden")
	logger.Warn("shown")
	if got := log.String(); strings.Contains(got, "hidden") || !strings.Contains(got, `"msg":"shown"`) {
		t.Errorf("the log is %s", got)
	}
}

func TestTheManualHasEverySetting(t *testing.T) {
	var manual []byte
	for _, page := range []string{"settings.md", "limits.md"} {
		text, err := os.ReadFile("../../../docs/operations/" + page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for _, flag := range settings.NewParser(&settings.Server{}, kong.NoDefaultHelp()).Model.Flags {
		if cell := "| `--" + flag.Name + "` |"; !bytes.Contains(manual, []byte(cell)) {
			t.Errorf("neither docs/operations/settings.md nor docs/operations/limits.md has a row with %s", cell)
		}
		if want := "ATTACCA_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")); flag.Envs[0] != want {
			t.Errorf("the variable of --%s is %s, but the manual's rule gives %s", flag.Name, flag.Envs[0], want)
		}
	}
}

func TestTheDefaultsOfFlagsAreThoseOfAZeroConfig(t *testing.T) {
	got, err := parse(t, "")
	if err != nil {
		t.Fatal(err)
	}
	if limits := limit.Limits(got.Limits).OrDefaults(); limits != limit.Defaults {
		t.Errorf("got %+v; want %+v", limits, limit.Defaults)
	}
	for field, value := range reflect.ValueOf(limit.Defaults).Fields() {
		if value.IsZero() {
			t.Errorf("the default of %s cannot be read", field.Name)
		}
	}
	if got.Listen != server.DefaultListen || filepath.Clean(got.Data) != server.DefaultData {
		t.Errorf("got %s and %s", got.Listen, got.Data)
	}
}

func TestOtherCommandsDeclareSettingsAsTheServerDoes(t *testing.T) {
	for _, part := range []reflect.Type{reflect.TypeFor[settings.Store](), reflect.TypeFor[settings.Databases](), reflect.TypeFor[settings.Scripts]()} {
		for field := range part.Fields() {
			declared, _ := reflect.TypeFor[server.Config]().FieldByName(field.Name)
			if want := strings.Replace(string(declared.Tag), ` shown:""`, "", 1); string(field.Tag) != want {
				t.Errorf("%s has %s; want %s", field.Name, field.Tag, want)
			}
		}
	}
}
