package calendar

import (
	"regexp"
	"strconv"
	"time"
)

var (
	// variable matches whatever looks like one of a slot's variables, so that a misspelt one can be refused.
	variable     = regexp.MustCompile(`\$\{scheduled[^{}"]*\}`)
	dateVariable = regexp.MustCompile(`^\$\{scheduledDate(?:([+-]\d{1,6})d)?\}$`)
)

const timeVariable = "${scheduledTime}"

// IsVariable reports whether a text is one of a slot's variables: ${scheduledTime}, ${scheduledDate}, or that with an offset in days.
func IsVariable(text string) bool { return text == timeVariable || dateVariable.MatchString(text) }

// Variables lists what looks like a variable in a text.
func Variables(text string) []string { return variable.FindAllString(text, -1) }

// Expand replaces the variables in a text by the values of a slot, and leaves every other ${...} as it is.
func Expand(text string, slot time.Time) string {
	return variable.ReplaceAllStringFunc(text, func(written string) string {
		if written == timeVariable {
			return strconv.FormatInt(slot.UnixMilli(), 10)
		}
		match := dateVariable.FindStringSubmatch(written)
		if match == nil {
			return written
		}
		days, _ := strconv.Atoi(match[1]) // no offset is 0
		return DateAfter(slot, days)
	})
}

// DateAfter returns the date, as yyyy-MM-dd, some days after that of a time in its zone. Changes of the clock do not count.
func DateAfter(at time.Time, days int) string {
	year, month, day := at.Date()
	return time.Date(year, month, day+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// MoveDate adds days to a date of the form yyyy-MM-dd. Any other text can only be moved by none.
func MoveDate(text string, days int) (moved string, ok bool) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return text, days == 0
	}
	return DateAfter(date, days), true
}
