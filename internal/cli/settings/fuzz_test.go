package settings

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
)

func FuzzUnitsAreNeverNegative(f *testing.F) {
	for _, text := range []string{"1.5d12h", "106751d23h47m16s", "8388607.9 TiB"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		length, _ := limit.ParseDuration(string(text))
		size, _ := limit.ParseSize(string(text))
		if length < 0 || size < 0 {
			t.Errorf("read as %v and %d bytes", length, size)
		}
	})
}
