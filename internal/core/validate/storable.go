package validate

import (
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
)

// Storable refuses text from a client that cannot be stored as a name. It takes what each is, then the text.
func Storable(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if err := plan.CheckName(pairs[i], pairs[i+1]); err != nil {
			return err
		}
		if !utf8.ValidString(pairs[i+1]) {
			return fault.Invalid("%s is not valid UTF-8", pairs[i])
		}
	}
	return nil
}
