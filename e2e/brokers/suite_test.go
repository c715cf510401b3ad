package brokers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/brokers"
)

func TestMain(m *testing.M) {
	// The AWS SDK is to use these and nothing else: no files of the user's, and no metadata service.
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "ATTACCA_") && !strings.HasPrefix(name, "ATTACCA_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "attacca", "AWS_SECRET_ACCESS_KEY": password, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		_ = os.Setenv(name, value)
	}
	harness.Main(m)
}

// kind is a provider, and what it promises.
type kind struct {
	*server
	name string
	// suffix ends a destination, and ordered one that keeps its order.
	suffix, ordered string

	forgets    bool // it stores nothing, so it cannot redeliver
	noHeaders  bool // it carries no id, depth or trace
	noOwnIDs   bool // a message that comes without an id has no stable one
	sideBySide bool // nodes take messages of one destination at the same time
}

type checks map[string]func(*testing.T, kind)

var everyProvider = checks{
	"a failed message comes again before the next": checkRetryKeepsOrder,
	"an abandoned message comes again":             checkRedelivery,
	"a slow handler keeps its message":             checkSlowHandler,
	"nodes share the messages":                     checkSharing,
	"each namespace gets each message":             checkNamespaces,
	"messages wait for a consumer":                 checkDurability,
	"id, depth and trace travel":                   checkIDAndDepth,
	"refusals are permanent":                       checkRefusals,
	"strangers are turned away":                    checkSecurity,
	"an EVENT task starts a workflow":              checkRoundTrip,
	"SIGKILL repeats and loses nothing":            checkKill,
}

func TestNATS(t *testing.T) {
	suite(t, natsServer, checks{
		"jsm/takes over from Conductor": checkTakeover, "jsm/subjects with one stream name": checkStreamNames, "nats/--no-consume": checkNoConsume,
		"nats/overlapping subjects": checkOverlappingSubjects, "jsm/overlapping subjects": checkOverlappingSubjects, "jsm/a wildcard over streams": checkWildcardOverStreams,
		"jsm/earlier durables": checkEarlierDurables, "jsm/a work queue": checkWorkQueue, "jsm/a message is stored once": checkStoredOnce,
	},
		kind{name: "nats", forgets: true, sideBySide: true}, kind{name: "jsm", suffix: ".placed:workers"})
}

func TestNATSStreaming(t *testing.T) {
	suite(t, streamingServer, nil, kind{name: "nats_stream", noHeaders: true, sideBySide: true})
}

func TestRabbitMQ(t *testing.T) {
	suite(t, rabbitServer, checks{
		"amqp_queue/an existing queue": checkExistingQueue, "amqp_queue/dead letters": checkAMQPDeadLetters, "amqp_queue/several hosts": checkSeveralHosts,
		"amqp_exchange/routing": checkRouting, "amqp_exchange/events that share a queue": checkSharedQueue, "amqp_exchange/unrouted": checkUnrouted,
	},
		kind{name: "amqp_queue", suffix: "?maxPriority=3", noOwnIDs: true},
		kind{name: "amqp_exchange", suffix: "?exchangeType=direct&routingKey=placed", noOwnIDs: true})
}

func TestKafka(t *testing.T) {
	suite(t, kafkaServer, checks{
		"kafka/KAFKA_PUBLISH": checkKafkaPublish, "kafka/dead letters": checkDeadLetters, "kafka/SCRAM": checkSCRAM, "kafka/OAUTHBEARER": checkOAuth,
		"kafka/compression": checkCompression, "kafka/the listener's topic": checkListenerTopic, "kafka/expired offsets": checkExpiredOffsets,
		"kafka/a topic that is made again": checkRemadeTopic, "kafka/WAIT queues": checkWaitQueues,
		"kafka/dead letters need a grant": checkDeadLetterGrant, "kafka/the listener needs a grant": checkListenerGrant,
	}, kind{name: "kafka"})
}

func TestSQS(t *testing.T) {
	suite(t, motoServer, checks{"sqs/names and URLs": checkQueueNames, "sqs/dead letters": checkSQSDeadLetters, "sqs/WAIT queues": checkWaitQueues}, kind{name: "sqs", ordered: ".fifo"})
}

// suite runs the checks side by side, since most of their time is spent waiting out leases, and then restarts the broker.
func suite(t *testing.T, newServer func(*testing.T, certificates) *server, own checks, kinds ...kind) {
	s := newServer(t, newCertificates(t))
	s.start()
	for i := range kinds {
		kinds[i].server = s
		kinds[i].awaitUp(t)
	}
	var running sync.WaitGroup
	for _, k := range kinds {
		for name, check := range everyProvider {
			running.Go(func() { t.Run(k.name+"/"+name, func(t *testing.T) { check(t, k) }) })
		}
		for name, check := range own {
			if strings.HasPrefix(name, k.name+"/") {
				running.Go(func() { t.Run(name, func(t *testing.T) { check(t, k) }) })
			}
		}
	}
	running.Wait()
	t.Run("an EVENT task waits out a restart", func(t *testing.T) { checkRestart(t, s, kinds) })
}

func (k kind) awaitUp(t *testing.T) {
	provider, destination := k.provider(t), k.destination()
	defer provider.Close()
	harness.Eventually(t, func() error {
		if !k.process.Running() {
			t.Fatal("the broker exited as it started")
		}
		return publish(t, provider, destination, k.numbered(1))
	})
}

func uniqueName() string { return "n" + strings.ToLower(rand.Text()[:10]) }

func (k kind) destination() string        { return uniqueName() + k.suffix }
func (k kind) orderedDestination() string { return k.destination() + k.ordered }

// set is the broker side of a node with the server's flags, and then others.
func (s *server) set(t *testing.T, flags ...string) *brokers.Set {
	var config brokers.Config
	_, err := kong.Must(&config).Parse(append(append([]string{}, s.flags...), flags...))
	must(t, err)
	set, err := brokers.New(config, slog.New(slog.NewTextHandler(t.Output(), nil)))
	must(t, err)
	t.Cleanup(set.Close)
	return set
}

// provider has a Kafka group to itself, so that one check's stalled handler does not hold up another's rebalance.
func (k kind) provider(t *testing.T, flags ...string) broker.Provider {
	provider, err := k.set(t, append(flags, "--kafka-group="+t.Name())...).Provider(k.name)
	must(t, err)
	return provider
}

// publish takes it as done if an exchange has no queue for the message.
func publish(t *testing.T, provider broker.Provider, destination string, message broker.Message) error {
	if err := provider.Publish(t.Context(), destination, message); !errors.Is(err, broker.ErrUnrouted) {
		return err
	}
	return nil
}

// send publishes as the server does, trying again after a passing fault.
func send(t *testing.T, provider broker.Provider, destination string, message broker.Message) (attempts int) {
	t.Helper()
	harness.Eventually(t, func() error {
		attempts++
		err := publish(t, provider, destination, message)
		if fault.IsRefusal(err) {
			t.Fatal(err)
		}
		return err
	})
	return attempts
}

// numbered is the nth message of a series. Unless the provider needs one it has no id, like a stranger's,
// which also keeps the series in one Kafka partition.
func (k kind) numbered(n int) broker.Message {
	message := broker.Message{Body: fmt.Appendf(nil, `{"n":%d}`, n)}
	if k.noOwnIDs {
		message.ID = fmt.Sprint("m", n)
	}
	return message
}

// probe publishes until heard reports that a consumer has subscribed.
func probe(t *testing.T, provider broker.Provider, destination string, heard func() bool) {
	t.Helper()
	var sent time.Time
	harness.Eventually(t, func() error {
		if heard() {
			return nil
		}
		if time.Since(sent) > time.Second/2 {
			send(t, provider, destination, broker.Message{ID: uniqueName(), Body: []byte(`{"probe":true}`)})
			sent = time.Now()
		}
		return fmt.Errorf("nothing consumes %s", destination)
	})
}

// inbox records what a consumer is offered, apart from probes.
type inbox struct {
	stop func()

	mu       sync.Mutex
	probed   bool
	messages []broker.Message
}

// consume runs a consumer until stop is called or the test ends. A nil handle accepts everything.
func consume(t *testing.T, provider broker.Provider, destination string, handle broker.Handler) *inbox {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	in := &inbox{stop: func() { cancel(); running.Wait() }}
	running.Go(func() {
		record := func(ctx context.Context, message broker.Message) error {
			isProbe := strings.Contains(string(message.Body), `"probe"`)
			in.mu.Lock()
			if in.probed = in.probed || isProbe; !isProbe {
				in.messages = append(in.messages, message)
			}
			in.mu.Unlock()
			if isProbe || handle == nil {
				return nil
			}
			return handle(ctx, message)
		}
		if err := provider.Consume(ctx, destination, consumerOf(destination, record)); err != nil {
			t.Errorf("consume %s: %v", destination, err)
		}
	})
	t.Cleanup(in.stop)
	return in
}

// subscribe is consume, and waits until messages arrive.
func subscribe(t *testing.T, provider broker.Provider, destination string, handle broker.Handler) *inbox {
	t.Helper()
	in := consume(t, provider, destination, handle)
	probe(t, provider, destination, in.wasProbed)
	return in
}

func (in *inbox) wasProbed() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.probed
}

func (in *inbox) all() []broker.Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.messages
}

// first waits for a message.
func (in *inbox) first(t *testing.T) broker.Message {
	t.Helper()
	harness.Eventually(t, func() error {
		if len(in.all()) == 0 {
			return errors.New("no message came")
		}
		return nil
	})
	return in.all()[0]
}
