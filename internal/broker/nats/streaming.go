package nats

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/stan.go"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

// Streaming is the nats_stream provider.
type Streaming struct {
	config    Config
	cluster   string
	log       *slog.Logger
	publisher *link.Shared[*streamingConn]
}

// NewStreaming returns a provider that has not connected yet.
func NewStreaming(config Config, cluster string, log *slog.Logger) *Streaming {
	p := &Streaming{config: config, cluster: cmp.Or(cluster, "test-cluster"), log: log}
	client := newClientID()
	p.publisher = link.Share(func(context.Context) (*streamingConn, error) { return p.connect(client) })
	return p
}

// newClientID makes an id to keep across connections, so that the server drops the earlier one at once.
func newClientID() string { return "attacca-" + uuid.NewString() }

// streamingConn does not reconnect: a server that restarted may have forgotten the client.
type streamingConn struct {
	stan  stan.Conn
	nats  *nats.Conn
	alive context.Context
}

func (p *Streaming) connect(client string) (_ *streamingConn, err error) {
	alive, lose := context.WithCancelCause(context.Background())
	c := &streamingConn{alive: alive}
	c.nats, err = p.config.connect(p.log, nats.NoReconnect(), nats.ClosedHandler(func(*nats.Conn) { lose(nats.ErrConnectionClosed) }))
	if err == nil {
		c.stan, err = stan.Connect(p.cluster, client, stan.NatsConn(c.nats), stan.Pings(2, 5), stan.PubAckWait(link.Timeout),
			stan.ConnectWait(link.Timeout/2), stan.SetConnectionLostHandler(func(_ stan.Conn, err error) { lose(err) }))
	}
	if err != nil {
		c.nats.Close()
		return nil, fmt.Errorf("connect to NATS Streaming cluster %s: %w", p.cluster, err)
	}
	return c, nil
}

func (c *streamingConn) IsClosed() bool { return c.alive.Err() != nil }

// Close leaves durable subscriptions in place.
func (c *streamingConn) Close() {
	_ = c.stan.Close()
	c.nats.Close()
}

func parseChannel(destination string) (channel, group string, err error) {
	channel, group, err = parse("", destination, false)
	if err == nil && (strings.Contains(channel, "/") || strings.Contains(group, ":")) {
		err = fault.Invalid("%q: a NATS Streaming channel has no / and a queue group no :", destination)
	}
	return channel, group, err
}

// Publish returns once the server has stored the message. The protocol has no field for its id or depth.
func (p *Streaming) Publish(ctx context.Context, destination string, message broker.Message) error {
	channel, _, err := parseChannel(destination)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	c, err := p.publisher.Get(ctx)
	if err != nil {
		return err
	}
	stored := make(chan error, 1)
	if _, err = c.stan.PublishAsync(channel, message.Body, func(_ string, err error) { stored <- err }); err == nil {
		select {
		case err = <-stored:
		case <-c.alive.Done():
			err = context.Cause(c.alive)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return publishError(channel, message, err)
}

// Consume subscribes as a member of a durable queue group.
func (p *Streaming) Consume(ctx context.Context, destination string, consumer broker.Consumer) error {
	channel, group, err := parseChannel(destination)
	if err != nil {
		return err
	}
	group = consumer.Own(group)
	log, client, since := p.log.With("event", "nats_stream:"+destination), newClientID(), time.Now().Add(-link.Lookback)
	return link.Reconnect(ctx, log, consumer.Report, func() error {
		c, err := p.connect(client)
		if err != nil {
			return err
		}
		defer c.Close()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.alive, cancel)()
		messages := make(chan *stan.Msg)
		_, err = c.stan.QueueSubscribe(channel, group, func(received *stan.Msg) {
			select {
			case messages <- received:
			case <-ctx.Done():
			}
		}, stan.DurableName(defaultGroup), stan.StartAtTime(since), stan.SetManualAckMode(), stan.AckWait(link.Lease), stan.MaxInflight(1))
		consumer.Report(err)
		for err == nil {
			select {
			case received := <-messages:
				id := storedID(received.Sequence, time.Unix(0, received.Timestamp))
				if link.DealtWith(link.Deliver(ctx, log, consumer.Handle, broker.Message{ID: id, Body: received.Data})) {
					err = received.Ack()
				}
			case <-ctx.Done():
				err = cmp.Or(context.Cause(c.alive), ctx.Err())
			}
		}
		return err
	})
}

// Close ends the connection that publishes.
func (p *Streaming) Close() { p.publisher.Close() }
