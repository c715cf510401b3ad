package grant

import (
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestEventPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, event string
		granted        bool
	}{
		{"kafka:dispatch.*", "kafka:dispatch.orders", true},
		{"kafka:dispatch.*", "kafka:dispatchXorders", false},
		{"kafka:dispatch.*", "nats:dispatch.orders", false},
		{"kafka:orders", "kafka:orders2", false},
		{"kafka:a*b*a", "kafka:aba", true},
		{"kafka:ab*ba", "kafka:aba", false},
		{"*", "sqs:https://queues.example/1/orders", true},
		{"nats:orders", "nats:orders:group", true},
		{"nats:orders", "nats:*", false},
		{"nats:*.maps", "nats:payroll:x.maps", false},
		{"amqp_queue:*.maps", "amqp_queue:payroll?x=.maps", false},
		{"amqp_exchange:orders", "amqp_exchange:orders?routingKey=a", true},
		{"amqp_exchange:orders?routingKey=a", "amqp_exchange:orders?routingKey=a", true},
		{"amqp_exchange:orders?routingKey=a*", "amqp_exchange:orders?routingKey=a&routingKey=#", false},
		{"kafka:x", "conductor:order:paid", true},
		{"kafka:x", "paid", true},
	} {
		err := Of(&model.Namespace{Name: "team", Grants: model.Grants{Events: []string{c.pattern}}}).Event(c.event)
		if (err == nil) != c.granted {
			t.Errorf("%s under %s: %v", c.event, c.pattern, err)
		}
	}
}
