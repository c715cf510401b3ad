package amqp

import (
	"testing"
)

func FuzzDestination(f *testing.F) {
	f.Add("orders?exchangeType=fanout&routingKey=a&durable=false&maxPriority=9", true)
	f.Fuzz(func(t *testing.T, text string, exchange bool) {
		// The protocol gives a name's length one byte.
		if d, err := parse(text, exchange); err == nil && (d.queue == "" || max(len(d.queue), len(d.exchange), len(d.routingKey)) > 255) {
			t.Errorf("accepted %+v", d)
		}
	})
}
