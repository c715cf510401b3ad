// Package eventname reads the names of events, which are provider:destination.
package eventname

import "strings"

// Internal is the provider that needs no broker: the store carries its events.
const Internal = "conductor"

// Webhook is the provider of the events that deliveries to webhooks are.
const Webhook = "webhook"

// Brokers lists the other providers that an event's name may start with.
var Brokers = []string{"kafka", "nats", "jsm", "nats_stream", "amqp_queue", "amqp_exchange", "sqs"}

// Split cuts an event's name at its first colon.
func Split(event string) (provider, destination string) {
	provider, destination, _ = strings.Cut(event, ":")
	return provider, destination
}

// WithoutOptions returns an event's name without its NATS queue group or its AMQP parameters.
func WithoutOptions(event string) string {
	provider, destination := Split(event)
	switch provider {
	case "nats", "jsm", "nats_stream":
		destination, _, _ = strings.Cut(destination, ":")
	case "amqp_queue", "amqp_exchange":
		destination, _, _ = strings.Cut(destination, "?")
	default:
		return event
	}
	return provider + ":" + destination
}
