package intl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

// Shows says which method a DateTimeFormat serves, and so what it shows unless options say otherwise.
type Shows int

// The uses of a DateTimeFormat.
const (
	// Anything is the constructor's, and shows the date.
	Anything Shows = iota
	Date
	Time
	DateAndTime
)

// DateTimeFormat is Intl.DateTimeFormat.
type DateTimeFormat struct {
	format
	pattern    pattern
	hourLetter byte
	zone       *cldr.Zone
}

var (
	dateStyles  = []string{"full", "long", "medium", "short"}
	hourLetters = map[string]byte{"h11": 'K', "h12": 'h', "h23": 'H', "h24": 'k'}
	// fieldOptions has, for each kind, the field that each value of its option asks for.
	fieldOptions = [fieldKinds]map[string]string{
		era:       {"short": "G", "long": "GGGG", "narrow": "GGGGG"},
		year:      {"numeric": "y", "2-digit": "yy"},
		month:     {"numeric": "M", "2-digit": "MM", "short": "MMM", "long": "MMMM", "narrow": "MMMMM"},
		weekday:   {"short": "E", "long": "EEEE", "narrow": "EEEEE"},
		day:       {"numeric": "d", "2-digit": "dd"},
		dayPeriod: {"short": "B", "long": "BBBB", "narrow": "BBBBB"},
		hour:      {"numeric": "h", "2-digit": "hh"},
		minute:    {"numeric": "m", "2-digit": "mm"},
		second:    {"numeric": "s", "2-digit": "ss"},
		timeZoneName: {
			"short": "z", "long": "zzzz", "shortOffset": "O", "longOffset": "OOOO", "shortGeneric": "v", "longGeneric": "vvvv",
		},
	}
)

// NewDateTimeFormat is the constructor.
func NewDateTimeFormat(locales []string, options Options, shows Shows) (*DateTimeFormat, error) {
	r := newReader(locales, options)
	r.choice("formatMatcher", "", "basic", "best fit")
	r.pick("calendar", "gregory")
	r.pick("numberingSystem", "latn")
	f := &DateTimeFormat{format: r.format(), zone: r.zone()}
	cycle, fields := r.hourCycle(), r.fields()
	f.hourLetter = hourLetters[cycle]
	dateStyle, timeStyle := r.choice("dateStyle", "", dateStyles...), r.choice("timeStyle", "", dateStyles...)
	switch {
	case dateStyle+timeStyle == "":
		fields = withDefaults(fields, shows)
		if fields[hour].width > 0 {
			fields[hour].letter = f.hourLetter
		}
		f.pattern = f.bestPattern(fields)
	case fields != skeleton{}:
		r.fail(typeError("the option %s does not go with dateStyle or timeStyle", fieldNames[cmp.Or(fields[:]...).kind()].option))
	case shows == Date && timeStyle != "":
		r.fail(typeError("toLocaleDateString does not take the option timeStyle"))
	case shows == Time && dateStyle != "":
		r.fail(typeError("toLocaleTimeString does not take the option dateStyle"))
	default:
		f.pattern = f.styled(dateStyle, timeStyle)
	}
	if shown, _ := f.withCycle(f.pattern).skeleton(); shown[hour].width > 0 {
		r.resolved.Set("hourCycle", cycle)
		r.resolved.Set("hour12", isTwelve(f.hourLetter))
	}
	f.resolveFields(dateStyle, timeStyle)
	return f, r.finish("DateTimeFormat")
}

// withCycle changes a pattern to count hours as was asked.
func (f *DateTimeFormat) withCycle(p pattern) pattern {
	for i, t := range p {
		if t.width > 0 && t.kind() == hour {
			p[i].letter = f.hourLetter
		}
	}
	return p
}

func isTwelve(hourLetter byte) bool { return hourLetter == 'h' || hourLetter == 'K' }

func (r *reader) zone() *cldr.Zone {
	name, given := r.text("timeZone")
	if !given {
		name = "UTC"
	}
	zone := cldr.FindZone(name)
	if zone == nil {
		r.fail(rangeError("the timeZone %.60q is not known: give one such as Europe/Paris, UTC or +05:30", name))
		return nil
	}
	r.resolved.Set("timeZone", strings.Replace(zone.ID, "Etc/UTC", "UTC", 1))
	return zone
}

func (r *reader) hourCycle() string {
	usual := "h23"
	if rules().First("timeData/"+r.name+"/_preferred", "timeData/"+r.region+"/_preferred") == "h" {
		usual = "h12"
	}
	cycle := r.choice("hourCycle", usual, "h11", "h12", "h23", "h24")
	switch twelve, given := r.flag("hour12"); {
	case !given:
		return cycle
	case !twelve:
		return "h23"
	case r.language == "ja":
		return "h11"
	}
	return "h12"
}

func (r *reader) fields() (fields skeleton) {
	for kind, values := range fieldOptions {
		if values == nil {
			continue
		}
		if field := values[r.choice(fieldNames[kind].option, "", slices.Sorted(maps.Keys(values))...)]; field != "" {
			fields[kind] = token{letter: field[0], width: len(field)}
		}
	}
	if digits := r.number("fractionalSecondDigits", 1, 3); digits != unset {
		fields[fractionalSecond] = token{letter: 'S', width: digits}
	}
	return fields
}

func withDefaults(fields skeleton, shows Shows) skeleton {
	hasDate, hasTime := cmp.Or(fields[year:dayPeriod]...).width > 0, cmp.Or(fields[dayPeriod:timeZoneName]...).width > 0
	if hasDate && shows != Time || hasTime && shows != Date {
		return fields
	}
	for _, t := range parsePattern([]string{Anything: "yMd", Date: "yMd", Time: "hms", DateAndTime: "yMdhms"}[shows]) {
		fields[t.kind()] = t
	}
	return fields
}

func (f *DateTimeFormat) styled(dateStyle, timeStyle string) pattern {
	dates := f.table("dates")
	styled := f.dateAtTime(dateStyle, parsePattern(dates["dateFormats/"+dateStyle]), parsePattern(dates["timeFormats/"+timeStyle]))
	fields, _ := styled.skeleton()
	if timeStyle == "" || isTwelve(fields[hour].letter) == isTwelve(f.hourLetter) {
		return styled
	}
	fields[hour].letter, fields[dayPeriod] = f.hourLetter, token{}
	return f.bestPattern(fields)
}

func (f *DateTimeFormat) resolveFields(dateStyle, timeStyle string) {
	if dateStyle != "" {
		f.resolved.Set("dateStyle", dateStyle)
	}
	if timeStyle != "" {
		f.resolved.Set("timeStyle", timeStyle)
	}
	if dateStyle+timeStyle != "" {
		return
	}
	fields, _ := f.pattern.skeleton()
	for kind, t := range fields {
		for value, field := range fieldOptions[kind] {
			sameLetter := field[0] == t.letter || kind != dayPeriod && kind != timeZoneName
			if sameLetter && (len(field) == t.width || len(field) == 1 && t.width == 3 && kind != month) {
				f.resolved.Set(fieldNames[kind].option, value)
			}
		}
	}
}

// Format is formatToParts.
func (f *DateTimeFormat) Format(moment time.Time) Parts {
	return f.write(f.pattern, moment.In(f.zone.Location))
}

func (f *DateTimeFormat) write(p pattern, moment time.Time) (parts Parts) {
	for _, t := range p {
		if t.width == 0 {
			parts = parts.add(Part{literal, plainSpaces(t.text)})
		} else {
			parts = parts.add(Part{fieldNames[t.kind()].option, plainSpaces(f.field(t, moment))})
		}
	}
	return parts
}

// plainSpaces does as browsers and Node.js do, since so many programs look for a space before AM.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u202f", " ") }

func (f *DateTimeFormat) field(t token, moment time.Time) string {
	dates := f.table("dates")
	width := cmp.Or(map[int]string{4: "wide", 5: "narrow"}[t.width], "abbreviated")
	context := "format"
	if t.letter == 'L' || t.letter == 'c' {
		context = "stand-alone"
	}
	switch kind := t.kind(); {
	case t.isNumeric():
		return numericField(t, moment)
	case kind == era:
		names := cmp.Or(map[int]string{4: "eraNames", 5: "eraNarrow"}[t.width], "eraAbbr")
		return dates[fmt.Sprintf("eras/%s/%d", names, min(max(moment.Year(), 0), 1))]
	case kind == month:
		return dates[fmt.Sprintf("months/%s/%s/%d", context, width, moment.Month())]
	case kind == weekday:
		return dates[fmt.Sprintf("days/%s/%s/%.3s", context, width, strings.ToLower(moment.Weekday().String()))]
	case kind == dayPeriod:
		key, half := "dayPeriods/format/"+width+"/", moment.Format("pm")
		if t.letter == 'B' {
			return dates.First(key+f.noon(moment), key+f.periodOf(moment), key+half)
		}
		return dates[key+half]
	}
	return f.zoneName(t, moment)
}

func numericField(t token, moment time.Time) string {
	hours, yearOfEra := moment.Hour(), max(moment.Year(), 1-moment.Year())
	switch {
	case t.letter == 'S':
		return moment.Format(".000")[1 : 1+t.width]
	case t.letter == 'y' && t.width == 2:
		yearOfEra %= 100
	}
	values := []int{yearOfEra, int(moment.Month()), int(moment.Month()), moment.Day(), (hours+11)%12 + 1, hours % 12, hours, (hours+23)%24 + 1, moment.Minute(), moment.Second()}
	return padLeft(strconv.Itoa(values[strings.IndexByte("yMLdhKHkms", t.letter)]), t.width)
}

// noon returns "noon" if the time, as far as it is shown, is that.
func (f *DateTimeFormat) noon(moment time.Time) string {
	shown, _ := f.pattern.skeleton()
	isNoon := moment.Hour() == 12 && moment.Minute()*shown[minute].width == 0 && moment.Second()*shown[second].width == 0
	if !isNoon || rules()["dayPeriodRuleSet/"+f.language+"/noon/_at"] == "" {
		return ""
	}
	return "noon"
}

func (f *DateTimeFormat) periodOf(moment time.Time) string {
	now := moment.Format("15:04")
	for period := range strings.FieldsSeq("morning1 morning2 afternoon1 afternoon2 evening1 evening2 night1 night2") {
		key := "dayPeriodRuleSet/" + f.language + "/" + period
		from, before := rules()[key+"/_from"], rules()[key+"/_before"]
		if from != "" && (now >= from == (now < before)) == (from < before) {
			return period
		}
	}
	return ""
}
