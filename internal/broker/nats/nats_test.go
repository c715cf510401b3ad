package nats

import (
	"errors"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

func TestDestinations(t *testing.T) {
	for text, want := range map[string][3]string{
		"a.b":       {"p_a.b", "attacca", "P_A_B"},
		"a:":        {"p_a", "attacca", "P_A"},
		"a.*.>:g:h": {"p_a.*.>", "g:h", "P_A_ANY_ALL"},
	} {
		if subject, group, err := parse("p_", text, true); err != nil || [3]string{subject, group, streamName(subject)} != want {
			t.Errorf("%s: %s, %s, %v", text, subject, group, err)
		}
	}
	for _, text := range []string{"", ":g", "a b", "a\r\nb", "a:g h", "a..b", "a.", "a.>.b", "a.*"} {
		if _, _, err := parse("p_", text, false); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
