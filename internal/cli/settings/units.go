package settings

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// Duration is a time.Duration that may also be written in days: 30d, 1d12h.
type Duration time.Duration

var leadingDays = regexp.MustCompile(`^(\d+(?:\.\d+)?)d`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	rest, days := string(text), 0.0
	if match := leadingDays.FindStringSubmatch(rest); match != nil {
		days, _ = strconv.ParseFloat(match[1], 64) // too many digits give infinity, which is refused below
		rest = "0s" + rest[len(match[0]):]
	}
	short, err := time.ParseDuration(rest)
	if err != nil || short < 0 {
		return fmt.Errorf("expected a length of time such as 90s, 12h or 30d, but found %q", text)
	}
	long := days * float64(24*time.Hour)
	if long+float64(short) >= math.MaxInt64 {
		return fmt.Errorf("%q is past the limit of 292 years", text)
	}
	*d = Duration(time.Duration(long) + short)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// Size is a number of bytes, written with a unit: 256MB, 1.5GiB. Units are powers of 1024, as memory is counted.
type Size int64

var sizeForm = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])I?)?B?$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	match := sizeForm.FindStringSubmatch(strings.ToUpper(string(text)))
	if match == nil {
		return fmt.Errorf("expected a size such as 256MB or 1GB, but found %q", text)
	}
	size, _ := strconv.ParseFloat(match[1], 64)
	if unit := match[2]; unit != "" {
		size = math.Ldexp(size, 10*(1+strings.Index("KMGT", unit)))
	}
	if size >= math.MaxInt64 {
		return fmt.Errorf("%q is too large a size", text)
	}
	*s = Size(size)
	return nil
}

// Ages maps workflow names to ages. It is written NAME=AGE, repeated or joined by commas.
type Ages map[string]time.Duration

// Decode implements kong.MapperValue.
func (a *Ages) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("NAME=AGE", &text); err != nil {
		return err
	}
	if *a == nil {
		*a = Ages{}
	}
	for _, pair := range kong.SplitEscaped(text, ',') {
		equals := strings.LastIndexByte(pair, '=')
		if equals < 1 {
			return fmt.Errorf("expected NAME=AGE, but found %q", pair)
		}
		name := strings.TrimSpace(pair[:equals])
		var age Duration
		if err := age.UnmarshalText([]byte(pair[equals+1:])); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		(*a)[name] = time.Duration(age)
	}
	return nil
}
