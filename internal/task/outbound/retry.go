package outbound

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// RetryAfter reads that header of a reply, as seconds or as a date.
func RetryAfter(header http.Header, now time.Time) (pause time.Duration, said bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	return max(date.Sub(now), 0), err == nil
}
