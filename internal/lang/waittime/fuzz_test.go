package waittime_test

import (
	"errors"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/waittime"
)

func FuzzWaits(f *testing.F) {
	for _, text := range []string{"1d 2h 3m 4s", "99999999999999999999 days", "2026-03-29 02:30 Europe/Paris", "2026-1-2 3:04 GMT+05:30"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if length, err := waittime.Duration(text); length < 0 || err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("as a duration: %v, %v", length, err)
		}
		if _, err := waittime.Until(text, time.UTC); err != nil && !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("as a time: %v", err)
		}
	})
}
