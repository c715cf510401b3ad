package nats

import (
	"strings"
	"testing"
)

func FuzzDestination(f *testing.F) {
	f.Add("orders.*.>:packers", true)
	f.Fuzz(func(t *testing.T, text string, wildcards bool) {
		// These would end the argument, or the line, of the protocol.
		if subject, group, err := parse("p_", text, wildcards); err == nil && (group == "" || strings.ContainsAny(subject+group, " \t\r\n")) {
			t.Errorf("accepted %q and %q", subject, group)
		}
	})
}
