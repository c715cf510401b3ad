// Package calendar finds the slots of a cron expression, in Spring's dialect, in a time zone.
//
// A cron that runs every hour follows the clocks through daylight saving. Any other has its slot at the end of
// a time that they skip, and at the first of one that they repeat.
package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zone names work on a machine that has no zone files

	cron "github.com/netresearch/go-cron"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// MaxTime is the end of the year 9999, in epoch milliseconds.
const MaxTime = 253402300799999

// searchYears is the longest wait for 29 February to fall on a given weekday.
const searchYears = 40

var (
	parser = cron.MustNewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow |
		cron.Descriptor | cron.Extended | cron.LenientSteps | cron.DSTSkip).WithMaxSearchYears(searchYears)
	macros     = []string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}
	fieldForm  = regexp.MustCompile(`^[0-9A-Za-z*?/#-]+(,[0-9A-Za-z*?/#-]+)*$`)
	offsetForm = regexp.MustCompile(`^(?:GMT|UTC|UT)?([+-])(0?\d|1[0-8])(?::?([0-5]\d))?$`)
)

// Calendar is a parsed expression.
type Calendar struct {
	spec cron.Schedule
	zone *time.Location
	// hourly is true if every hour of the day matches.
	hourly bool
}

// Parse reads five fields, six with seconds first, or a macro such as @daily.
func Parse(expression string, zone *time.Location) (Calendar, error) {
	translated, err := translate(expression)
	var spec cron.Schedule
	if err == nil {
		spec, err = parser.Parse(translated)
	}
	if err != nil {
		return Calendar{}, fault.Invalid("%.100q is not a cron expression: %.200v", expression, err)
	}
	const allHours = 1<<24 - 1
	fields, _ := spec.(*cron.SpecSchedule)
	return Calendar{spec: spec, zone: zone, hourly: fields.Hour&allHours == allHours}, nil
}

// CheckDays refuses five fields that limit both kinds of day, since a crontab reads those as either day and Spring as both.
func CheckDays(expression string) error {
	fields := strings.Fields(expression)
	isAny := func(field string) bool { return field == "*" || field == "?" }
	if len(fields) != 5 || isAny(fields[2]) || isAny(fields[4]) {
		return nil
	}
	clock, day, month, weekday := fields[0]+" "+fields[1], fields[2], fields[3], fields[4]
	return fault.Invalid("%.100q limits both the day of the month and of the week, which a crontab reads as either day and Spring as both. "+
		"For days that match both, write six fields: %.100q. For days that match either, list two under cronSchedules: %.100q and %.100q",
		expression, "0 "+strings.Join(fields, " "), clock+" "+day+" "+month+" *", clock+" * "+month+" "+weekday)
}

// translate writes an expression in the parser's dialect, and refuses that dialect's own additions.
func translate(expression string) (string, error) {
	if len(expression) > cron.MaxSpecLength {
		return "", fmt.Errorf("it is longer than %d bytes", cron.MaxSpecLength)
	}
	if macro := strings.ToLower(strings.TrimSpace(expression)); strings.HasPrefix(macro, "@") {
		if !slices.Contains(macros, macro) {
			return "", fmt.Errorf("the macros are %s", strings.Join(macros, ", "))
		}
		return macro, nil
	}
	fields := strings.Fields(expression)
	if len(fields) != 5 && len(fields) != 6 {
		return "", fmt.Errorf("it needs 5 fields, or 6 with seconds first, but has %d", len(fields))
	}
	for i, field := range fields {
		if !fieldForm.MatchString(field) {
			return "", fmt.Errorf("field %d, %.40q, is not a list of values, ranges and steps", i+1, field)
		}
	}
	fields[len(fields)-1] = translateWeekdays(fields[len(fields)-1])
	return strings.Join(fields, " "), nil
}

// translateWeekdays makes the week run from Monday to Sunday, unless a range starts on Sunday.
func translateWeekdays(field string) string {
	items := strings.Split(strings.ReplaceAll(strings.ToUpper(field), "SUN", "7"), ",")
	for i, item := range items {
		switch {
		case strings.HasPrefix(item, "*/"):
			items[i] = "1-7" + item[1:]
		case strings.HasPrefix(item, "7-"):
			items[i] = "0" + item[1:]
		case strings.HasSuffix(item, "L") && !strings.Contains(item, "#"):
			items[i] = strings.TrimSuffix(item, "L") + "#L"
		}
	}
	return strings.Join(items, ",")
}

// Zone reads a region or an offset. No name is UTC.
func Zone(name string) (*time.Location, error) {
	if name == "Z" {
		return time.UTC, nil
	}
	if match := offsetForm.FindStringSubmatch(name); match != nil {
		hours, _ := strconv.Atoi(match[1] + match[2])
		minutes, _ := strconv.Atoi(match[1] + "0" + match[3])
		return time.FixedZone(name, hours*3600+minutes*60), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local { // nodes need not share a local zone
		return nil, fault.Invalid("%.60q is not a time zone: give one such as UTC, Europe/Paris or +08:00", name)
	}
	return zone, nil
}

// From returns the first slot at or after a time, or 0 if there is none up to end. An end of 0 is no end.
// All are epoch milliseconds.
func (c Calendar) From(millis, end int64) int64 {
	find := c.nextByWallClock
	if c.hourly {
		find = c.spec.Next
	}
	next := find(time.UnixMilli(millis - 1).In(c.zone))
	if next.IsZero() || end != 0 && next.UnixMilli() > end {
		return 0
	}
	return next.UnixMilli()
}

// Between returns up to limit slots from one time to another, as From bounds them.
func (c Calendar) Between(from, end int64, limit int) []int64 {
	var slots []int64
	for len(slots) < limit {
		slot := c.From(from, end)
		if slot == 0 {
			break
		}
		slots, from = append(slots, slot), slot+1
	}
	return slots
}
