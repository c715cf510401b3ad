package settings_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/settings"
)

func FuzzUnitsAreNeverNegative(f *testing.F) {
	for _, text := range []string{"1.5d12h", "106751d23h47m16s", "8388607.9 TiB"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var length settings.Duration
		var size settings.Size
		if length.UnmarshalText(text) == nil && length < 0 || size.UnmarshalText(text) == nil && size < 0 {
			t.Errorf("read as %v and %d bytes", length, size)
		}
	})
}
