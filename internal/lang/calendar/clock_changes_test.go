package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestFixedHoursFireOnceAcrossClockChanges(t *testing.T) {
	for _, c := range []struct{ expression, zone, from, want string }{
		{"0 30 2 * * *", "America/New_York", "2027-03-13T00:00:00Z", "13 02:30-05, 14 03:00-04, 15 02:30-04"},
		{"0 30 1 * * *", "America/New_York", "2027-11-06T00:00:00Z", "06 01:30-04, 07 01:30-04, 08 01:30-05"},
		{"0 30 1 * * *", "America/New_York", "2027-11-07T06:10:00Z", "08 01:30-05"},
		{"0 */20 2 * * *", "America/New_York", "2027-03-14T00:00:00Z", "14 03:00-04, 15 02:00-04"},
		{"0 0 2,3 * * *", "America/New_York", "2027-03-14T00:00:00Z", "14 03:00-04, 15 02:00-04"},
		{"0 0,30 1 * * *", "America/New_York", "2027-11-07T00:00:00Z", "07 01:00-04, 07 01:30-04, 08 01:00-05"},
		{"0 30 2 14 3 *", "America/New_York", "2027-03-14T07:00:00Z", "14 03:00-04, 14 02:30-04"},
		{"0 30 * * * *", "America/New_York", "2027-11-07T05:00:00Z", "07 01:30-04, 07 01:30-05, 07 02:30-05"},
		{"0 30 0-23 * * *", "America/New_York", "2027-03-14T06:00:00Z", "14 01:30-05, 14 03:30-04"},
		{"@daily", "America/Santiago", "2027-09-04T00:00:00Z", "04 00:00-04, 05 01:00-03, 06 00:00-03"},
		{"15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "03 02:30+11, 04 02:15+11"},
		{"0 12 * * *", "Europe/Oslo", "2040-12-30T12:00:00Z", "31 12:00+01, 01 12:00+01, 02 12:00+01"},
	} {
		zone, err := Zone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := Parse(c.expression, zone)
		if err != nil {
			t.Fatal(err)
		}
		from, err := time.Parse(time.RFC3339, c.from)
		if err != nil {
			t.Fatal(err)
		}
		var slots []string
		for _, slot := range parsed.Between(from.UnixMilli(), 0, strings.Count(c.want, ",")+1) {
			slots = append(slots, time.UnixMilli(slot).In(zone).Format("02 15:04-07"))
		}
		if got := strings.Join(slots, ", "); got != c.want {
			t.Errorf("%s in %s from %s: got %s, want %s", c.expression, c.zone, c.from, got, c.want)
		}
	}
}

func TestFiveFieldsMayLimitOnlyOneKindOfDay(t *testing.T) {
	for _, plain := range []string{"0 4 13 * *", "0 4 ? * FRI", "0 0 4 13 * FRI", "@weekly"} {
		if err := CheckDays(plain); err != nil {
			t.Errorf("%s: %v", plain, err)
		}
	}
	err := CheckDays("0 4 13 * FRI")
	for _, advice := range []string{`"0 0 4 13 * FRI"`, `"0 4 13 * *" and "0 4 * * FRI"`} {
		if err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%v does not offer %s", err, advice)
		}
	}
}
