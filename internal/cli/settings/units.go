package settings

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

// parseDuration also takes days: 30d, 1d12h.
func parseDuration(text string) (time.Duration, error) {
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

// number makes a mapper of a function that reads a number with its unit.
func number[T ~int64](parse func(string) (T, error)) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		if err := ctx.Scan.PopValueInto("value", &text); err != nil {
			return err
		}
		value, err := parse(text)
		target.SetInt(int64(value))
		return err
	}
}

// decodeAges reads workflow names and their ages, written NAME=AGE, repeated or joined by commas.
func decodeAges(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("NAME=AGE", &text); err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, pair := range kong.SplitEscaped(text, ',') {
		equals := strings.LastIndexByte(pair, '=')
		if equals < 1 {
			return fmt.Errorf("expected NAME=AGE, but found %q", pair)
		}
		name := strings.TrimSpace(pair[:equals])
		age, err := parseDuration(pair[equals+1:])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		target.SetMapIndex(reflect.ValueOf(name), reflect.ValueOf(age))
	}
	return nil
}
