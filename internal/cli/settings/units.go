package settings

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/base/limit"
)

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
		age, err := limit.ParseDuration(pair[equals+1:])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		target.SetMapIndex(reflect.ValueOf(name), reflect.ValueOf(age))
	}
	return nil
}

var namedURL = regexp.MustCompile(`^\s*([^=:/]+)=((?:jdbc:)?\w+://.*)$`)

// decodeURLs reads NAME=URL, repeated or joined by commas. A URL may hold commas too, and a password that no error may quote.
func decodeURLs(ctx *kong.DecodeContext, target reflect.Value) error {
	var text, name string
	if err := ctx.Scan.PopValueInto("NAME=URL", &text); err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	urls := target.Interface().(map[string]string)
	for _, piece := range kong.SplitEscaped(strings.TrimSpace(text), ',') {
		switch pair := namedURL.FindStringSubmatch(piece); {
		case pair != nil:
			name = pair[1]
			urls[name] = pair[2]
		case name == "" || strings.Contains(piece, "://"):
			return errors.New("expected NAME=URL, such as orders=postgres://user:password@host/orders")
		default:
			urls[name] += "," + piece
		}
	}
	return nil
}
