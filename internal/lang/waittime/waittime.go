// Package waittime reads the duration and until inputs of a WAIT task.
package waittime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

var (
	durationForm = regexp.MustCompile(`(?i)^(?:(\d+)\s*(?:days?|d)\s*)?(?:(\d+)\s*(?:hours?|hrs?|h)\s*)?` +
		`(?:(\d+)\s*(?:minutes?|mins?|m)\s*)?(?:(\d+)\s*(?:seconds?|secs?|s))?$`)
	durationUnits = []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second}
)

// Duration reads text such as "1d 2h 3m 4s" or "2 minutes". Each unit is
// optional, so blank text is zero. Too long a duration gives the longest there is.
func Duration(text string) (time.Duration, error) {
	match := durationForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return 0, fault.Invalid(`%.60q is not a duration: give whole days, hours, minutes and seconds in that order, as in "1d 2h 3m 4s"`, text)
	}
	var total time.Duration
	for i, unit := range durationUnits {
		count, err := strconv.ParseInt("0"+match[i+1], 10, 64)
		if fits := err == nil && count <= int64((math.MaxInt64-total)/unit); !fits {
			return math.MaxInt64, nil
		}
		total += time.Duration(count) * unit
	}
	return total, nil
}

// Until reads "yyyy-MM-dd", "yyyy-MM-dd HH:mm" or "yyyy-MM-dd HH:mm zone". 24:00 is the end of the day.
// Text that names no zone is read in the given one.
func Until(text string, zone *time.Location) (time.Time, error) {
	parts := strings.Fields(text)
	if len(parts) < 2 {
		parts = []string{strings.TrimSpace(text), "0:0"}
	}
	days := 0
	if parts[1] == "24:00" || parts[1] == "24:0" {
		parts[1], days = "0:0", 1
	}
	wall, err := time.Parse("2006-1-2 15:4", parts[0]+" "+parts[1])
	if err != nil {
		return time.Time{}, fault.Invalid(`%.60q is not a valid time: give "yyyy-MM-dd", "yyyy-MM-dd HH:mm" or "yyyy-MM-dd HH:mm zone"`, text)
	}
	if len(parts) > 2 {
		if zone, err = namedZone(strings.Join(parts[2:], " "), wall); err != nil {
			return time.Time{}, err
		}
	}
	until := time.Date(wall.Year(), wall.Month(), wall.Day()+days, wall.Hour(), wall.Minute(), 0, 0, zone)
	// A time that the clocks skip must not come early, as Go may make it.
	if _, offset := until.Zone(); until.Unix()+int64(offset) < wall.AddDate(0, 0, days).Unix() {
		until = wall.AddDate(0, 0, days).Add(-time.Duration(offset) * time.Second)
	}
	return until, nil
}
