package amqp

import (
	"errors"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

func TestDestinations(t *testing.T) {
	for text, want := range map[string]destination{
		"q:1": {exchangeType: "topic", routingKey: "q:1", queue: "q:1", durable: true, deliveryMode: 2},
		"q?DURABLE = False & exclusive=true&autoDelete=true&deliveryMode=1&maxPriority=9&routingKey=k&other=1&": {
			exchangeType: "topic", routingKey: "q", queue: "q", exclusive: true, autoDelete: true, deliveryMode: 1, maxPriority: 9,
		},
		"x": {exchange: "x", exchangeType: "topic", queue: "bound_to_x", durable: true, deliveryMode: 2},
		"x?exchangeType=direct&routingKey=a.#+%&bindQueueName=b": {
			exchange: "x", exchangeType: "direct", routingKey: "a.#+%", queue: "b", durable: true, deliveryMode: 2,
		},
	} {
		if got, err := parse(text, text[0] == 'x'); err != nil || got != want {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"?durable=true": "name", "x?durable=yes": "durable", "x?deliveryMode=3": "deliveryMode", "x?maxPriority=256": "maxPriority",
		"x?exchangeType=Topic": "exchangeType", "x?routingKey=" + strings.Repeat("k", 256): "255",
	} {
		if _, err := parse(text, true); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
