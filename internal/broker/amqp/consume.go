package amqp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const (
	prefetch   = 16
	lockSuffix = ".attacca-turn"
)

type consumer struct {
	*Provider
	destination
	broker.Consumer
	// text is the destination as written, and bound what has been read of the queue's bindings.
	text  string
	bound []string
	log   *slog.Logger
}

// Consume reads the queue, or the one that it binds to the exchange, on a connection of its own.
func (p *Provider) Consume(ctx context.Context, text string, subscriber broker.Consumer) error {
	d, err := parse(text, p.exchanges)
	if err != nil {
		return err
	}
	if p.exchanges { // also a bindQueueName, which could otherwise name anyone's queue
		d.queue = subscriber.Own(d.queue)
	}
	if len(d.queue) > maxNameBytes {
		return fault.Invalid("the AMQP queue %.300q has a name of more than %d bytes", d.queue, maxNameBytes)
	}
	c := &consumer{Provider: p, destination: d, Consumer: subscriber, text: text, log: p.log.With("queue", d.queue)}
	p.unbound.Store(c, d.exchange)
	defer p.unbound.Delete(c)
	return link.Reconnect(ctx, c.log, c.Report, func() error {
		defer p.unbound.Store(c, d.exchange) // the binding may not outlive the connection
		return c.session(ctx)
	})
}

func (c *consumer) session(ctx context.Context) error {
	if err := c.noteBinding(ctx); err != nil {
		return err
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(link.Timeout/4, conn.cut) })()
	// Every node binds, since two destinations may feed one queue. The lock comes after.
	if err := c.bind(conn); err != nil && code(err) != amqp.ResourceLocked {
		return err
	}
	c.unbound.Delete(c)
	c.Report(nil)
	if err := c.awaitLock(ctx, conn); err != nil {
		return err
	}
	if err := c.bind(conn); err != nil { // an exclusive or auto-delete queue went with the last consumer
		return err
	}
	channel, err := conn.Channel()
	if err != nil {
		return err
	}
	if err := channel.Qos(prefetch, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume(c.queue, "", false, false, false, false, nil)
	for err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case delivery, open := <-deliveries:
			if !open || channel.IsClosed() {
				return errors.New("the AMQP broker ended the subscription")
			}
			handle := func(ctx context.Context, message broker.Message) error { return c.deliver(ctx, delivery, message) }
			switch err = link.Deliver(ctx, c.log, handle, inbound(delivery)); {
			case err == nil:
				err = delivery.Ack(false)
			case errors.Is(err, broker.ErrRejected):
				err = delivery.Reject(false) // to the queue's dead-letter exchange, if it has one
			}
		}
	}
	return err
}

func (c *consumer) bind(conn *conn) error {
	if err := c.declareQueue(conn); err != nil || c.exchange == "" {
		return err
	}
	if err := c.declareExchange(conn); err != nil {
		return err
	}
	return conn.onChannel(func(channel *amqp.Channel) error {
		return channel.QueueBind(c.queue, c.routingKey, c.exchange, false, nil)
	})
}

// awaitLock lets one node at a time read a queue, which keeps its order. The lock is an empty exclusive
// queue: it ends with its connection, and asks nothing of the real queue's type, arguments or other consumers.
func (c *consumer) awaitLock(ctx context.Context, conn *conn) error {
	name := c.queue + lockSuffix
	if len(name) > maxNameBytes {
		name = fmt.Sprintf("%x%s", sha256.Sum256([]byte(c.queue)), lockSuffix)
	}
	for attempts := 0; ; attempts++ {
		err := conn.onChannel(func(channel *amqp.Channel) error {
			_, err := channel.QueueDeclare(name, false, false, true, false, nil)
			return err
		})
		if code(err) == amqp.AccessRefused {
			c.log.Warn("nodes will read the queue side by side, and so out of order", "error", err)
			return nil
		}
		if code(err) != amqp.ResourceLocked {
			return err
		}
		if !backoff.Sleep(ctx, link.Retries.Jittered(attempts)) {
			return ctx.Err()
		}
	}
}

func inbound(delivery amqp.Delivery) broker.Message {
	header := func(name string) string {
		value, _ := delivery.Headers[name].(string)
		return value
	}
	return link.Inbound(cmp.Or(delivery.MessageId, uuid.NewString()), delivery.Body, header)
}
