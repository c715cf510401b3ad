package amqp

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// maxNameBytes is the protocol's limit on names and routing keys.
const maxNameBytes = 255

// destination is name[?key=value&...]. For a queue, exchange is empty and routingKey is its name.
type destination struct {
	exchange, exchangeType, routingKey, queue string
	durable, exclusive, autoDelete            bool
	deliveryMode, maxPriority                 uint8
}

func parse(text string, exchange bool) (destination, error) {
	name, query, _ := strings.Cut(text, "?")
	d := destination{exchangeType: "topic", durable: true, deliveryMode: amqp.Persistent}
	for parameter := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(parameter, "=")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); value != "" {
			if err := d.set(key, value); err != nil {
				return d, fault.Invalid("AMQP destination %.260q: %s %w", name, key, err)
			}
		}
	}
	if exchange {
		d.exchange, d.queue = name, cmp.Or(d.queue, "bound_to_"+name)
	} else {
		d.queue, d.routingKey = name, name
	}
	if name == "" || max(len(name), len(d.queue), len(d.routingKey), len(d.exchangeType)) > maxNameBytes {
		return d, fault.Invalid("AMQP destination %.260q needs a name, and names and keys of at most %d bytes", text, maxNameBytes)
	}
	return d, nil
}

// set ignores unknown keys, as Conductor does.
func (d *destination) set(key, value string) (err error) {
	switch strings.ToLower(key) {
	case "exchangetype":
		if !slices.Contains([]string{"direct", "fanout", "topic", "headers"}, value) && !strings.HasPrefix(value, "x-") {
			return errors.New("must be direct, fanout, topic, headers or a plugin's x- type")
		}
		d.exchangeType = value
	case "routingkey":
		d.routingKey = value
	case "bindqueuename":
		d.queue = value
	case "durable":
		d.durable, err = flag(value)
	case "exclusive":
		d.exclusive, err = flag(value)
	case "autodelete":
		d.autoDelete, err = flag(value)
	case "deliverymode":
		if value != "1" && value != "2" {
			return errors.New("must be 1 or 2")
		}
		d.deliveryMode = value[0] - '0'
	case "maxpriority":
		priority, err := strconv.ParseUint(value, 10, 8)
		if err != nil {
			return errors.New("must be from 0 to 255")
		}
		d.maxPriority = uint8(priority)
	}
	return err
}

func flag(value string) (bool, error) {
	if value = strings.ToLower(value); value != "true" && value != "false" {
		return false, errors.New("must be true or false")
	}
	return value == "true", nil
}

// declareQueue makes the queue unless it exists. One that exists is used as it is, whatever its arguments.
func (d destination) declareQueue(c *conn) error {
	var arguments amqp.Table
	if d.maxPriority > 0 {
		arguments = amqp.Table{"x-max-priority": int32(d.maxPriority)}
	}
	err := c.onChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueueDeclarePassive(d.queue, d.durable, d.autoDelete, d.exclusive, false, nil)
		return err
	})
	if code(err) != amqp.NotFound {
		return err
	}
	return c.onChannel(func(channel *amqp.Channel) error {
		_, err := channel.QueueDeclare(d.queue, d.durable, d.autoDelete, d.exclusive, false, arguments)
		return err
	})
}

func (d destination) declareExchange(c *conn) error {
	err := c.onChannel(func(channel *amqp.Channel) error {
		return channel.ExchangeDeclarePassive(d.exchange, d.exchangeType, d.durable, d.autoDelete, false, false, nil)
	})
	if code(err) != amqp.NotFound {
		return err
	}
	err = c.onChannel(func(channel *amqp.Channel) error {
		return channel.ExchangeDeclare(d.exchange, d.exchangeType, d.durable, d.autoDelete, false, false, nil)
	})
	if err != nil && strings.Contains(err.Error(), "exchange type '"+d.exchangeType+"'") {
		return fault.Invalid("declare exchange %s: %w", d.exchange, err)
	}
	return err
}

// code is the reply code of a refusal, or else 0.
func code(err error) int {
	if refusal, ok := errors.AsType[*amqp.Error](err); ok {
		return refusal.Code
	}
	return 0
}
