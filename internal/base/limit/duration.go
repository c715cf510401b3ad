package limit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"
)

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

// ParseDuration reads a length of time, and also takes days: 30d, 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	rest, days := text, 0.0
	if match := leadingDays.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.ParseFloat(match[1], 64) // too many digits give infinity, which is refused below
		rest = "0s" + rest[len(match[0]):]
	}
	short, err := time.ParseDuration(rest)
	if err != nil || short < 0 {
		return 0, fmt.Errorf("expected a length of time such as 90s, 12h or 30d, but found %q", text)
	}
	long := days * float64(24*time.Hour)
	if long+float64(short) >= math.MaxInt64 {
		return 0, fmt.Errorf("%q is past the limit of 292 years", text)
	}
	return time.Duration(long) + short, nil
}
