package decider

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// maxReason is the longest reason, in characters.
const maxReason = 8000

// clipReason says where it cuts. Cutting its result again changes nothing.
func clipReason(reason string) string {
	if utf8.RuneCountInString(reason) <= maxReason {
		return clip(reason, maxReason)
	}
	return clip(reason, maxReason) + "… (cut at 8,000 characters)"
}

func failureSentence(t *state.Task, status string) string {
	return fmt.Sprintf("Task %s failed with status: %s and reason: '%s'", t.ID(), status, cmp.Or(t.Reason, "null"))
}

func clip(text string, characters int) string {
	if len(text) > characters {
		text = fmt.Sprintf("%.*s", characters, text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
