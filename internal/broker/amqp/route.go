package amqp

import (
	"context"
	"errors"
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/broker"
)

// handlerFor gives a delivery to each event that shares the queue and whose binding it matches. One that matches
// none came by a binding that is not ours, and is the reader's.
func (c *consumer) handlerFor(delivery amqp.Delivery) broker.Handler {
	var matched []*consumer
	for each := range c.consumers.Range {
		if other := each.(*consumer); other.queue == c.queue && other.binds(delivery.Exchange, delivery.RoutingKey) {
			matched = append(matched, other)
		}
	}
	if len(matched) == 0 {
		return c.Handle
	}
	return func(ctx context.Context, message broker.Message) (verdict error) {
		for _, other := range matched {
			if err := other.Handle(ctx, message); errors.Is(err, broker.ErrRejected) {
				verdict = err
			} else if err != nil {
				return err
			}
		}
		return verdict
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
