package amqp

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/broker"
)

// deliver gives a message to each event that shares the queue and whose binding it matches. One that matches
// none came by a binding that is not ours, and is the reader's.
func (c *consumer) deliver(ctx context.Context, delivery amqp.Delivery, message broker.Message) (rejected error) {
	if c.exchange == "" {
		return c.Handle(ctx, message)
	}
	bindings, err := c.bindings(ctx)
	if err != nil {
		return err
	}
	bindings = slices.DeleteFunc(bindings, func(text string) bool {
		d, err := parse(text, true)
		return err != nil || !d.binds(delivery.Exchange, delivery.RoutingKey)
	})
	if len(bindings) == 0 {
		return c.Handle(ctx, message)
	}
	for _, text := range bindings {
		if err := c.For(text).Handle(ctx, message); errors.Is(err, broker.ErrRejected) {
			rejected = err
		} else if err != nil {
			return err
		}
	}
	return rejected
}

func bindingKey(position int) string { return "binding " + strconv.Itoa(position) }

// noteBinding adds the destination to the list of its queue, before it is bound. A binding outlasts its handler.
func (c *consumer) noteBinding(ctx context.Context) error {
	for position := 0; c.exchange != ""; position++ {
		if kept, err := c.For(c.queue).Notes.Keep(ctx, bindingKey(position), c.text); err != nil || kept == c.text {
			return err
		}
	}
	return nil
}

// bindings lists the destinations that have ever been bound to the queue. The list only grows, so only its end is read.
func (c *consumer) bindings(ctx context.Context) ([]string, error) {
	for {
		text, err := c.For(c.queue).Notes.Get(ctx, bindingKey(len(c.bound)))
		if err != nil || text == "" {
			return slices.Clone(c.bound), err
		}
		c.bound = append(c.bound, text)
	}
}

func (d destination) binds(exchange, key string) bool {
	switch {
	case d.exchange == "" || d.exchange != exchange:
		return false
	case d.exchangeType == "topic":
		return topicMatches(strings.Split(d.routingKey, "."), strings.Split(key, "."))
	}
	return d.exchangeType != "direct" || d.routingKey == key
}

// topicMatches reads * as one word, and # as any number.
func topicMatches(pattern, words []string) bool {
	// reached[n] is true if the pattern so far can match the first n words.
	reached := make([]bool, len(words)+1)
	reached[0] = true
	for _, part := range pattern {
		next := make([]bool, len(reached))
		for n := range next {
			if part == "#" {
				next[n] = reached[n] || n > 0 && next[n-1]
			} else {
				next[n] = n > 0 && reached[n-1] && (part == "*" || part == words[n-1])
			}
		}
		reached = next
	}
	return reached[len(words)]
}
