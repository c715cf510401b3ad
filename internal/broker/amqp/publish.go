package amqp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const maxChannels = 32

var errUnroutable = errors.New("no queue takes the message yet")

// publisher sends one message at a time on each channel, so a return or a refusal is surely that message's.
type publisher struct {
	*conn
	idle chan *confirmChannel
}

// confirmChannel is a channel in confirm mode, opened when first used.
type confirmChannel struct {
	channel  *amqp.Channel
	returned chan amqp.Return
	closed   chan *amqp.Error
}

func (p *Provider) newPublisher(ctx context.Context) (*publisher, error) {
	conn, err := p.dial(ctx)
	if err != nil {
		return nil, err
	}
	made := &publisher{conn, make(chan *confirmChannel, maxChannels)}
	for range maxChannels {
		made.idle <- new(confirmChannel)
	}
	return made, nil
}

// Publish returns once the broker has confirmed the message.
func (p *Provider) Publish(ctx context.Context, text string, message broker.Message) error {
	d, err := parse(text, p.exchanges)
	if err != nil {
		return err
	}
	if len(message.ID) > maxNameBytes {
		return fault.Invalid("an AMQP message id has at most %d bytes", maxNameBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	publisher, err := p.publisher.Get(ctx)
	if err != nil {
		return err
	}
	awaited := p.awaitsBinding(d.exchange)
	switch err = publisher.publish(ctx, d, message); {
	case err == nil:
		return nil
	case errors.Is(err, errUnroutable) && p.exchanges && !awaited:
		p.log.Warn("no queue is bound to take a message", "exchange", d.exchange, "routingKey", d.routingKey, "messageId", message.ID)
		return broker.ErrUnrouted
	case code(err) == amqp.PreconditionFailed && strings.Contains(err.Error(), "message size"):
		return fault.Invalid("the AMQP broker refuses the message for %s: %w", text, err)
	case ctx.Err() != nil:
		err = fmt.Errorf("no confirmation came: %w", ctx.Err())
	}
	return fmt.Errorf("publish to AMQP destination %s: %w", text, err)
}

func (p *Provider) awaitsBinding(exchange string) (found bool) {
	for _, name := range p.unbound.Range {
		found = found || name == exchange
	}
	return found
}

// publish declares the destination only when the broker shows that it is missing.
func (p *publisher) publish(ctx context.Context, d destination, message broker.Message) error {
	var channel *confirmChannel
	select {
	case channel = <-p.idle:
		defer func() { p.idle <- channel }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer context.AfterFunc(ctx, p.cut)()
	err := channel.send(p.conn, d, message)
	switch {
	case d.exchange != "" && code(err) == amqp.NotFound:
		err = d.declareExchange(p.conn)
	case d.exchange == "" && errors.Is(err, errUnroutable) && !d.exclusive: // an exclusive queue is its consumer's to declare
		err = d.declareQueue(p.conn)
	default:
		return err
	}
	if err != nil {
		return err
	}
	return channel.send(p.conn, d, message)
}

func (l *confirmChannel) open(c *conn) error {
	channel, err := c.Channel()
	if err != nil {
		return err
	}
	if err := channel.Confirm(false); err != nil {
		return err
	}
	*l = confirmChannel{channel, channel.NotifyReturn(make(chan amqp.Return, 1)), channel.NotifyClose(make(chan *amqp.Error, 1))}
	return nil
}

func (l *confirmChannel) send(c *conn, d destination, message broker.Message) error {
	if l.channel == nil || l.channel.IsClosed() {
		if err := l.open(c); err != nil {
			return err
		}
	}
	headers := amqp.Table{link.DepthHeader: strconv.Itoa(message.Depth)}
	for name, value := range link.Headers(message) {
		headers[name] = value
	}
	confirmation, err := l.channel.PublishWithDeferredConfirm(d.exchange, d.routingKey, true, false, amqp.Publishing{
		MessageId: message.ID, Body: message.Body, DeliveryMode: d.deliveryMode, ContentType: "application/json", ContentEncoding: "UTF-8",
		Headers: headers,
	})
	if err != nil {
		return err
	}
	confirmed := confirmation.Wait()
	select { // a return comes before its confirmation
	case _, returned := <-l.returned:
		if returned {
			return errUnroutable
		}
	default:
	}
	switch {
	case confirmed:
		return nil
	case !l.channel.IsClosed():
		return errors.New("the broker did not take the message; the queue may be full")
	}
	if refusal := <-l.closed; refusal != nil {
		return refusal
	}
	return amqp.ErrClosed
}
