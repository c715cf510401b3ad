package jq

import (
	"math"
	"time"

	"github.com/itchyny/timefmt-go"
)

// Now is the clock of all queries. It may be replaced while none runs.
var Now = time.Now

// timeBuiltins take local time to be UTC, so that every node gives the same answer.
func timeBuiltins() table {
	return table{
		"now/0":             total(func(any) any { return toSeconds(Now()) }),
		"gmtime/0":          ofInput(breakDown),
		"localtime/0":       ofInput(breakDown),
		"mktime/0":          ofInput(makeTime),
		"strftime/1":        formatTime("strftime/1"),
		"strflocaltime/1":   formatTime("strflocaltime/1"),
		"strptime/1":        ofArgument(parseTime),
		"fromdateiso8601/0": ofInput(parseISOTime),
	}
}

func toSeconds(t time.Time) any { return fromFloat(float64(t.Unix()) + float64(t.Nanosecond())/1e9) }

func fromSeconds(seconds float64) time.Time {
	whole, fraction := math.Modf(seconds)
	return time.Unix(int64(whole), int64(fraction*1e9)).UTC()
}

// toParts is C's broken-down time, whose months and days of the year count from 0.
func toParts(t time.Time) []any {
	t = t.UTC()
	second := fromFloat(float64(t.Second()) + float64(t.Nanosecond())/1e9)
	return []any{t.Year(), int(t.Month()) - 1, t.Day(), t.Hour(), t.Minute(), second, int(t.Weekday()), t.YearDay() - 1}
}

func fromParts(in any) (time.Time, bool) {
	list, ok := in.([]any)
	var parts [6]float64
	for i := 0; ok && i < min(len(list), len(parts)); i++ {
		parts[i], ok = toFloat(list[i])
		ok = ok && !math.IsNaN(parts[i])
	}
	minute := time.Date(int(parts[0]), time.Month(parts[1]+1), int(parts[2]), int(parts[3]), int(parts[4]), 0, 0, time.UTC)
	return minute.Add(time.Duration(parts[5] * float64(time.Second))), ok
}

func breakDown(in any) (any, error) {
	seconds, err := needFloat(in)
	return toParts(fromSeconds(seconds)), err
}

func makeTime(in any) (any, error) {
	t, ok := fromParts(in)
	if !ok {
		return nil, throw("mktime requires parsed datetime inputs")
	}
	return int(t.Unix()), nil
}

func formatTime(name string) builtin {
	return ofArgument(func(in, format any) (any, error) {
		t, ok := fromParts(in)
		if seconds, isNumber := toFloat(in); isNumber {
			t, ok = fromSeconds(seconds), true
		}
		if !ok {
			return nil, throw("%s requires parsed datetime inputs", name)
		}
		layout, ok := format.(string)
		if !ok {
			return nil, throw("%s requires a string format", name)
		}
		return timefmt.Format(t, layout), nil
	})
}

func parseTime(in, format any) (any, error) {
	if !both(kindString, in, format) {
		return nil, throw("strptime/1 requires string inputs and arguments")
	}
	t, err := timefmt.Parse(in.(string), format.(string))
	if err != nil {
		return nil, throw("date %s does not match format %s", toJSON(in), toJSON(format))
	}
	return toParts(t), nil
}

func parseISOTime(in any) (any, error) {
	parts, err := parseTime(in, "%Y-%m-%dT%H:%M:%S%z")
	if err != nil {
		return nil, err
	}
	return makeTime(parts)
}
