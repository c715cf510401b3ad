package calendar

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

func TestSlots(t *testing.T) {
	for _, c := range []struct{ about, cron, zone, from, want string }{
		{"five fields", "30 2 * * *", "", "2040-01-01T02:30:00Z", "2040-01-01T02:30:00Z 2040-01-02T02:30:00Z"},
		{"just after a slot", "* * * * * *", "Z", "2040-01-01T00:00:00.001Z", "2040-01-01T00:00:01Z"},
		{"a macro in any case", " @Weekly", "UTC", "2040-01-02T00:00:00Z", "2040-01-08T00:00:00Z"},
		{"an offset", "0 0 * * *", "GMT-03:30", "2040-01-01T00:00:00Z", "2040-01-01T00:00:00-03:30"},
		{"a step as long as its field", "0 */60 * * * *", "", "2040-01-01T00:00:01Z", "2040-01-01T01:00:00Z 2040-01-01T02:00:00Z"},

		// 1 January 2040 is a Sunday.
		{"weekday steps start on Monday", "0 0 * * */3", "", "2040-01-01T00:00:01Z", "2040-01-02T00:00:00Z 2040-01-05T00:00:00Z 2040-01-08T00:00:00Z"},
		{"Sunday starts a range", "0 0 * * sun-Mon", "", "2040-01-01T00:00:00Z", "2040-01-01T00:00:00Z 2040-01-02T00:00:00Z 2040-01-08T00:00:00Z"},
		{"Sunday ends a range", "0 0 * * SAT-SUN", "", "2040-01-02T00:00:00Z", "2040-01-07T00:00:00Z 2040-01-08T00:00:00Z 2040-01-14T00:00:00Z"},
		{"last and nth weekdays by name", "0 0 ? * friL,SUN#2", "", "2040-01-01T00:00:00Z", "2040-01-08T00:00:00Z 2040-01-27T00:00:00Z"},
		{"L in a list", "0 0 15,L * *", "", "2040-02-01T00:00:00Z", "2040-02-15T00:00:00Z 2040-02-29T00:00:00Z"},
		{"W stays in its month", "0 0 1W 9 *", "", "2040-01-01T00:00:00Z", "2040-09-03T00:00:00Z"},
		{"the rarest date", "0 0 29 2 MON", "", "2072-03-01T00:00:00Z", "2112-02-29T00:00:00Z"},

		{"hours go on across a gap", "0 * * * *", "America/New_York", "2026-03-08T06:00:00Z", "2026-03-08T01:00:00-05:00 2026-03-08T03:00:00-04:00"},
		{"the hour after a repeat has one", "0 3 * * *", "CET", "2026-10-24T00:00:00Z",
			"2026-10-24T03:00:00+02:00 2026-10-25T03:00:00+01:00 2026-10-26T03:00:00+01:00"},
	} {
		zone, zoneErr := Zone(c.zone)
		parsed, parseErr := Parse(c.cron, zone)
		from, err := time.Parse(time.RFC3339, c.from)
		if err := errors.Join(zoneErr, parseErr, err); err != nil {
			t.Fatalf("%s: %v", c.about, err)
		}
		var slots []string
		for _, slot := range parsed.Between(from.UnixMilli(), 0, len(strings.Fields(c.want))) {
			slots = append(slots, time.UnixMilli(slot).In(zone).Format(time.RFC3339))
		}
		if got := strings.Join(slots, " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.about, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, expression := range []string{
		"", "* * * *", "0 0 0 * * * 2040", "60 * * * * *", ", * * * * *", "*/0 * * * *", "0 0 * * L", "0 0 * * MON#6", "H * * * *",
		"@every 1s", "@manual", "TZ=Asia/Tokyo 0 0 * * *", strings.Repeat("1,", 600) + "1 * * * *",
	} {
		if _, err := Parse(expression, time.UTC); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%.40q: got %v", expression, err)
		}
	}
	for _, name := range []string{"Local", "Oslo", "+19:00", "../zone"} {
		if _, err := Zone(name); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
