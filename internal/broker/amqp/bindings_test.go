package amqp

import (
	"strings"
	"testing"
)

func TestTopicBindings(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a.*", "a.b"}: true, {"a.*", "a"}: false, {"a.*", "a.b.c"}: false, {"a.#", "a"}: true, {"#.c", "a.b.c"}: true,
		{"a.#.c.*", "a.c.c.d"}: true, {"a.#.c", "a.b"}: false, {"#", ""}: true, {"", ""}: true, {"", "a"}: false,
	} {
		if (destination{exchange: "x", exchangeType: "topic", routingKey: pair[0]}).binds("x", pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestURLs(t *testing.T) {
	for setting, want := range map[string]string{
		"amqp://u:p,q@a/v":                 "amqp://u:p,q@a/v",
		"amqp://u:p@a:1,b:2/v?heartbeat=5": "amqp://u:p@a:1/v?heartbeat=5 amqp://u:p@b:2/v?heartbeat=5",
		"amqp://a/v, amqps://u@[::1]:2":    "amqp://a/v amqps://u@[::1]:2",
	} {
		if got := strings.Join(URLs(setting), " "); got != want {
			t.Errorf("%s: %s", setting, got)
		}
	}
}
