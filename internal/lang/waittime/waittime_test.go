package waittime_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/waittime"
)

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"":                      0,
		"1d 2h 3m 4s":           26*time.Hour + 3*time.Minute + 4*time.Second,
		" 1 DAY 2 hours ":       26 * time.Hour,
		"2hrs90mins":            210 * time.Minute,
		"1 minute 08 secs":      68 * time.Second,
		"106751d":               106751 * 24 * time.Hour,
		"106751d 24h":           math.MaxInt64,
		"99999999999999999999s": math.MaxInt64,
	} {
		if got, err := waittime.Duration(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"soon", "5", "1s 1m", "1.5h", "-1s", "5ms", "1h 1h"} {
		if _, err := waittime.Duration(text); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestUntil(t *testing.T) {
	server := time.FixedZone("server", 2*3600)
	for text, want := range map[string]string{
		"2020-01-31":                                    "2020-01-30 22:00:00",
		"2020-12-31 24:00":                              "2020-12-31 22:00:00",
		"2020-02-28 24:00 UTC":                          "2020-02-29 00:00:00",
		"2020-03-28 24:00 Europe/Paris":                 "2020-03-28 23:00:00",
		"2020-09-05 24:00 America/Santiago":             "2020-09-06 04:00:00",
		"2020-03-08 02:30 America/New_York":             "2020-03-08 07:30:00",
		"2020-07-31 09:30 Pacific Standard Time":        "2020-07-31 17:30:00",
		"2020-01-31 09:30 Pacific Daylight Time":        "2020-01-31 16:30:00",
		"2020-07-31 09:30 pacific  time":                "2020-07-31 16:30:00",
		"2020-07-31 09:30 Central European Summer Time": "2020-07-31 07:30:00",
		"2020-01-31 09:30 Central European Time":        "2020-01-31 08:30:00",
		"2020-01-31 09:30 India Standard Time":          "2020-01-31 04:00:00",
		"2020-01-31 09:30 British Summer Time":          "2020-01-31 08:30:00",
		"2020-07-31 09:30 Greenwich Mean Time":          "2020-07-31 09:30:00",
		"2020-07-31 09:30 Coordinated Universal Time":   "2020-07-31 09:30:00",
		"2020-07-31 09:30 Japan Daylight Time":          "2020-07-30 23:30:00",
		"2020-1-5 9:05":                                 "2020-01-05 07:05:00",
		"2020-01-31 09:30 PST":                          "2020-01-31 17:30:00",
		"2020-07-31 09:30 pst":                          "2020-07-31 17:30:00",
		"2020-01-31 09:30 IST":                          "2020-01-31 04:00:00",
		"2020-01-31 09:30 GMT+04:00":                    "2020-01-31 05:30:00",
		"2020-01-31 09:30 -0330":                        "2020-01-31 13:00:00",
		"2020-07-31 09:30 Europe/Paris":                 "2020-07-31 07:30:00",
	} {
		if got, err := waittime.Until(text, server); err != nil || got.UTC().Format(time.DateTime) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got.UTC(), err, want)
		}
	}
	for _, text := range []string{"", "next week", "2020-02-30", "2020-01-31 24:01", "2020-01-31 25:00", "2020-01-31 09:30 Mars Time", "2020-01-31T09:30", "2020-01-31 09:30 Mars", "2020-01-31 09:30 PST x"} {
		if _, err := waittime.Until(text, server); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
