package brokers

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const password = "s3cr3t-w0rd"

// server is a real broker, which keeps its address and data when it is started again.
type server struct {
	t         *testing.T
	flags     []string // of attacca serve
	plaintext string   // Kafka's listener without TLS or SASL
	args, env []string
	process   *harness.Process
}

func (s *server) start() {
	cmd := exec.Command(s.args[0], s.args[1:]...)
	cmd.Dir, cmd.Env = s.t.TempDir(), append(os.Environ(), s.env...)
	s.process = harness.Spawn(s.t, cmd)
}

func installed(t *testing.T, path string) string {
	path, err := filepath.Abs(filepath.Join("servers", "target", path))
	must(t, err)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "the brokers are missing: run e2e/brokers/install")
	}
	return path
}

// program finds one of the system's. The suite is slow, so it runs only where the install script has, even if these are there.
func program(t *testing.T, debianPackage string, names ...string) string {
	installed(t, ".")
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testenv.Missing(t, names[0]+" is missing: install the package "+debianPackage)
	return ""
}

func freePort(t *testing.T) string {
	_, port, err := net.SplitHostPort(harness.FreeAddress(t))
	must(t, err)
	return port
}

func natsConfig(address string, c certificates) string {
	return fmt.Sprintf(`listen: %q
authorization { user: attacca, password: %q, timeout: 60 }
tls { ca_file: %q, cert_file: %q, key_file: %q, verify: true, timeout: 60 }
`, address, password, c.ca, c.cert, c.key)
}

func natsServer(t *testing.T, c certificates) *server {
	binary, address := program(t, "nats-server", "nats-server", "/usr/sbin/nats-server"), harness.FreeAddress(t)
	return &server{
		t: t, flags: append(c.flags("nats"), "--nats-url=tls://attacca:"+password+"@"+address),
		args: []string{binary, "--config", file(t, "nats.conf", natsConfig(address, c)), "--jetstream", "--store_dir", t.TempDir()},
	}
}

func streamingServer(t *testing.T, c certificates) *server {
	binary, address := installed(t, "bin/nats-streaming-server"), harness.FreeAddress(t)
	config := natsConfig(address, c) + fmt.Sprintf("streaming { tls { client_ca: %q, client_cert: %q, client_key: %q } }\n", c.ca, c.cert, c.key)
	return &server{
		t: t, flags: append(c.flags("nats"), "--nats-stream-url=tls://attacca:"+password+"@"+address, "--nats-stream-cluster=suite"),
		args: []string{binary, "--config", file(t, "nats.conf", config), "--cluster_id", "suite", "--store", "file", "--dir", t.TempDir(), "--file_sync=false"},
	}
}

func rabbitServer(t *testing.T, c certificates) *server {
	// The one on Debian's PATH is a wrapper that changes user.
	binary := program(t, "rabbitmq-server", "/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
	address, epmdPort, dir := harness.FreeAddress(t), freePort(t), t.TempDir()
	// Erlang would otherwise leave a port mapper of its own running.
	harness.Spawn(t, exec.Command(program(t, "erlang-base", "epmd"), "-address", "127.0.0.1", "-port", epmdPort))
	config := fmt.Sprintf(`listeners.tcp = none
listeners.ssl.default = %s
ssl_options.cacertfile = %s
ssl_options.certfile = %s
ssl_options.keyfile = %s
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
default_user = attacca
default_pass = %s
max_message_size = 1048576
`, address, c.ca, c.cert, c.key, password)
	return &server{
		t: t, flags: append(c.flags("amqp"), "--amqp-url=amqps://attacca:"+password+"@"+address), args: []string{binary},
		env: []string{
			"HOME=" + dir, "ERL_EPMD_PORT=" + epmdPort, "RABBITMQ_NODENAME=suite@localhost", "RABBITMQ_DIST_PORT=" + freePort(t),
			"ERL_AFLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none" +
				" +S 1 +SDcpu 1", // on a busy machine, schedulers that wait for each other take minutes to boot
			"RABBITMQ_CONFIG_FILE=" + file(t, "rabbitmq.conf", config), "RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "none"),
			"RABBITMQ_MNESIA_BASE=" + dir, "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_LOGS=-",
			"RABBITMQ_ENABLED_PLUGINS_FILE=" + file(t, "plugins", "[]."),
			"RUNNING_UNDER_SYSTEMD=true", // the script then becomes the broker, in place of forking it
		},
	}
}

func kafkaServer(t *testing.T, c certificates) *server {
	java := []string{
		program(t, "default-jre-headless", "java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", filepath.Join(installed(t, "kafka"), "*"),
	}
	secure, plaintext, controller := harness.FreeAddress(t), harness.FreeAddress(t), harness.FreeAddress(t)
	config := file(t, "server.properties", strings.NewReplacer(
		"$secure", secure, "$plaintext", plaintext, "$controller", controller, "$dir", t.TempDir(), "$ca", c.ca, "$both", c.keyAndCert, "$password", password,
	).Replace(`process.roles=broker,controller
node.id=1
controller.quorum.voters=1@$controller
controller.listener.names=CONTROLLER
listeners=SASL_SSL://$secure,PLAINTEXT://$plaintext,CONTROLLER://$controller
listener.security.protocol.map=SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
log.dirs=$dir
num.partitions=3
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=2097152
log.index.size.max.bytes=65536
ssl.keystore.type=PEM
ssl.keystore.location=$both
ssl.truststore.type=PEM
ssl.truststore.location=$ca
listener.name.sasl_ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.sasl_ssl.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_attacca="$password";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`))
	format := exec.Command(java[0], java[1:]...)
	format.Args = append(format.Args, "kafka.tools.StorageTool", "format", "--config", config, "--cluster-id", "YXR0YWNjYS1zdWl0ZS0wMQ",
		"--add-scram", "SCRAM-SHA-256=[name=attacca,password="+password+"]", "--add-scram", "SCRAM-SHA-512=[name=attacca,password="+password+"]")
	if output, err := format.CombinedOutput(); err != nil {
		t.Fatalf("format Kafka's storage: %v\n%s", err, output)
	}
	return &server{
		t: t, plaintext: plaintext, args: append(java, "kafka.Kafka", config),
		flags: append(c.flags("kafka"), "--kafka-brokers="+secure, "--kafka-user=attacca", "--kafka-password="+password),
	}
}

// motoServer puts TLS in front of moto, whose own stops serving while one client is frozen in a handshake.
func motoServer(t *testing.T, c certificates) *server {
	binary, port := installed(t, "moto/bin/moto_server"), freePort(t)
	s := &server{t: t, flags: c.flags("sqs"), args: []string{binary, "--host", "127.0.0.1", "--port", port}}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	front := httptest.NewUnstartedServer(proxy)
	proxy.ErrorLog, front.Config.ErrorLog = log.New(io.Discard, "", 0), log.New(io.Discard, "", 0)
	front.TLS = s.clientTLS(t, "sqs")
	front.TLS.ClientCAs, front.TLS.ClientAuth = front.TLS.RootCAs, tls.RequireAndVerifyClientCert
	front.StartTLS()
	t.Cleanup(front.Close)
	s.flags = append(s.flags, "--sqs-region=us-east-1", "--sqs-endpoint="+front.URL)
	return s
}
