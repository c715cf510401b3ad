package intl

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const intervalKeys = "dateTimeFormats/intervalFormats/"

// FormatRange writes a span without repeating what its ends share, as TR35 describes under "Interval Formats".
func (f *DateTimeFormat) FormatRange(start, end time.Time) string {
	start, end = start.In(f.zone.Location), end.In(f.zone.Location)
	fields, _ := f.pattern.skeleton()
	differing := largestDifference(start, end)
	if fields.only(func(kind int) bool { return kind >= differing && kind != timeZoneName }) == (skeleton{}) {
		return f.write(f.pattern, start).String()
	}
	date, clock := fields.only(func(kind int) bool { return kind < dayPeriod }), fields.only(func(kind int) bool { return kind >= dayPeriod })
	switch {
	case clock == skeleton{}:
		return f.span(date, differing, start, end)
	case differing < dayPeriod:
		for kind := max(differing, year); kind <= day; kind++ { // the days must be told apart
			if kind != weekday {
				fields[kind] = cmp.Or(fields[kind], token{letter: fieldNames[kind].letters[0], width: 1})
			}
		}
		if date == (skeleton{}) {
			fields[year], fields[month] = token{letter: 'y', width: 1}, token{letter: 'M', width: 1}
		}
		return f.bothWhole(fields, start, end)
	case date == skeleton{}:
		return f.span(clock, differing, start, end)
	}
	times := pattern{{text: f.span(clock, differing, start, end)}}
	return f.write(join(f.table("dates")["dateTimeFormats/medium"], times, f.bestPattern(date)), start).String()
}

// largestDifference returns a kind of field, or fieldKinds if the moments are the same.
func largestDifference(a, b time.Time) int {
	if a.Year() > 0 != (b.Year() > 0) {
		return era
	}
	for kind, layout := range [...]string{year: "2006", month: "1", day: "2", dayPeriod: "PM", hour: "15", minute: "4", second: "5", fractionalSecond: ".000"} {
		if a.Format(layout) != b.Format(layout) {
			return kind
		}
	}
	return fieldKinds
}

func (f *DateTimeFormat) bothWhole(fields skeleton, start, end time.Time) string {
	if fields[hour].width > 0 {
		clock, _, _ := f.nearest(fields.only(func(kind int) bool { return kind >= dayPeriod }))
		usual, _ := clock.pattern.skeleton()
		fields[hour].width = max(usual[hour].width, 1)
	}
	whole := f.withCycle(f.bestPattern(fields))
	return fill(plainSpaces(f.table("dates")[intervalKeys+"intervalFormatFallback"]), f.write(whole, start).String(), f.write(whole, end).String())
}

// span takes either a date's fields or a clock's.
func (f *DateTimeFormat) span(fields skeleton, differing int, start, end time.Time) string {
	widened := fields
	for kind := month; kind < fractionalSecond; kind++ {
		if t := widened[kind]; t.isNumeric() || kind == weekday && t.width == 3 {
			widened[kind].width = 1 // in a span, padding is the locale's choice
		}
	}
	interval := f.intervalPattern(widened, differing)
	for kind := month; interval == nil && kind >= differing; kind-- {
		widened[kind] = cmp.Or(widened[kind], token{letter: fieldNames[kind].letters[0], width: 1})
		interval = f.intervalPattern(widened, differing)
	}
	// The end's part begins where a field comes again.
	var seen skeleton
	for i, t := range f.withCycle(interval) {
		if t.width > 0 && seen[t.kind()].width > 0 {
			return f.write(interval[:i], start).String() + f.write(interval[i:], end).String()
		} else if t.width > 0 {
			seen[t.kind()] = t
		}
	}
	return f.bothWhole(fields, start, end)
}

// intervalPattern returns nil if the locale has none for just these fields.
func (f *DateTimeFormat) intervalPattern(fields skeleton, differing int) pattern {
	letters := []string{fieldNames[differing].letters[:1]}
	if differing == dayPeriod || differing == hour {
		letters = []string{"a", "B", "h", "H"}[2*(differing-dayPeriod):]
	}
	dates := f.table("dates")
	var nearest skeleton
	var nearestKey string
	least := 0
	for _, key := range slices.Sorted(maps.Keys(dates)) {
		name, _, hasField := strings.Cut(strings.TrimPrefix(key, intervalKeys), "/")
		if !hasField || !strings.HasPrefix(key, intervalKeys) {
			continue
		}
		declared, _ := parsePattern(name).skeleton()
		if distance, fits := intervalDistance(fields, declared); fits && (nearestKey == "" || distance < least) {
			nearest, nearestKey, least = declared, intervalKeys+name+"/", distance
		}
	}
	for _, letter := range letters {
		if text := dates[nearestKey+letter]; text != "" && nearestKey != "" {
			return widen(parsePattern(text), nearest, fields)
		}
	}
	return nil
}

func intervalDistance(wanted, declared skeleton) (distance int, fits bool) {
	for kind, want := range wanted {
		have := declared[kind]
		switch {
		case (want.width == 0) != (have.width == 0):
			return 0, false
		case kind == hour && isTwelve(want.letter) != isTwelve(have.letter), kind == dayPeriod && (want.letter == 'B') != (have.letter == 'B'):
			return 0, false
		case want.isNumeric() != have.isNumeric():
			distance += 256
		}
		distance += max(want.width-have.width, have.width-want.width)
	}
	return distance, true
}

// widen gives the fields of a date the widths that are wanted, where the pattern has the width that it is declared with.
func widen(interval pattern, declared, wanted skeleton) pattern {
	for i, t := range interval {
		switch kind := t.kind(); {
		case t.width == 0, kind == hour, kind == minute:
		case kind == timeZoneName:
			interval[i] = wanted[kind]
		case t.width == declared[kind].width:
			interval[i].width = max(t.width, wanted[kind].width)
		}
	}
	return interval
}
