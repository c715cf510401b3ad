package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const (
	// conductorDurable is the push consumer that Conductor makes.
	conductorDurable = "defaultQueue"
	// errMessageTooLarge is JetStream's code for a message past the stream's own limit.
	errMessageTooLarge jetstream.ErrorCode = 10054
)

var nameOf = strings.NewReplacer(".", "_", "*", "ANY", ">", "ALL", "/", "_", `\`, "_").Replace

func streamName(subject string) string { return strings.ToUpper(nameOf(subject)) }

// JetStream is the jsm provider.
type JetStream struct {
	conn     *link.Shared[*conn]
	prefix   string
	replicas int
	log      *slog.Logger
}

// NewJetStream returns a provider that has not connected yet. The prefix goes before every subject.
func NewJetStream(config Config, prefix string, replicas int, log *slog.Logger) *JetStream {
	return &JetStream{config.share(log), cmp.Or(prefix, "conductor_jsm_notify_test_"), replicas, log}
}

func (p *JetStream) client(ctx context.Context) (jetstream.JetStream, error) {
	nc, err := connected(ctx, p.conn)
	if err != nil {
		return nil, err
	}
	return jetstream.New(nc.Conn)
}

// Publish returns once a stream has stored the message.
func (p *JetStream) Publish(ctx context.Context, destination string, message broker.Message) error {
	subject, _, err := parse(p.prefix, destination, false)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	js, err := p.client(ctx)
	if err != nil {
		return err
	}
	_, err = js.PublishMsg(ctx, outbound(subject, message), jetstream.WithRetryAttempts(0))
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		if _, err = p.stream(ctx, js, subject); err == nil {
			_, err = js.PublishMsg(ctx, outbound(subject, message))
		}
	}
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == errMessageTooLarge {
		err = nats.ErrMaxPayload
	}
	return publishError(subject, message, err)
}

// stream returns the name of the stream that holds a subject, which it makes if there is none.
func (p *JetStream) stream(ctx context.Context, js jetstream.JetStream, subject string) (string, error) {
	name, err := js.StreamNameBySubject(ctx, subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := jetstream.StreamConfig{Name: streamName(subject), Subjects: []string{subject}, Replicas: p.replicas}
		if _, err = js.CreateStream(ctx, config); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // a.b and A_B have one name
			config.Name += suffixOf(subject)
			_, err = js.CreateStream(ctx, config)
		}
		name = config.Name
	}
	if err != nil {
		return "", fmt.Errorf("find or make the JetStream stream %s: %w", streamName(subject), err)
	}
	return name, nil
}

// resumeAt is the first message that a consumer has not finished with.
func resumeAt(info *jetstream.ConsumerInfo) uint64 {
	if info.NumAckPending == 0 {
		return info.Delivered.Stream + 1
	}
	return info.AckFloor.Stream + 1
}

func pull(ctx context.Context, log *slog.Logger, consumer jetstream.Consumer, handle broker.Handler) error {
	waiting, cancel := context.WithTimeout(ctx, link.Lease/2)
	defer cancel()
	received, err := consumer.Next(jetstream.FetchContext(waiting))
	if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
		_, err = consumer.Info(ctx) // a consumer that is gone is as silent as an idle one
		return err
	}
	if err != nil {
		return err
	}
	stored, err := received.Metadata()
	if err != nil {
		return err
	}
	stop := link.Renew(ctx, func(context.Context) { _ = received.InProgress() })
	err = link.Deliver(ctx, log, handle, inbound(storedID(stored.Sequence.Stream, stored.Timestamp), received.Headers(), received.Data()))
	stop()
	if !link.DealtWith(err) {
		return cmp.Or(received.Nak(), ctx.Err())
	}
	return received.Ack()
}

// Close ends the connection.
func (p *JetStream) Close() { p.conn.Close() }
