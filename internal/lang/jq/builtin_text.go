package jq

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

func textBuiltins() table {
	const trimNeeds = "trim input must be a string"
	return table{
		"tostring/0":  total(toText),
		"tojson/0":    total(toJSON),
		"fromjson/0":  ofInput(fromJSON),
		"tonumber/0":  ofInput(toNumber),
		"toboolean/0": ofInput(toBoolean),
		"format/1":    ofArgument(formatNamed),
		"join/1":      ofArgument(join),
		"implode/0":   ofInput(implode),

		"utf8bytelength/0": ofInput(byteLength),
		"explode/0":        ofString("explode input must be a string", explode),
		"ascii_downcase/0": ofString("ascii_downcase input must be a string", inASCII(unicode.ToLower)),
		"ascii_upcase/0":   ofString("ascii_upcase input must be a string", inASCII(unicode.ToUpper)),
		"trim/0":           ofString(trimNeeds, strings.TrimSpace),
		"ltrim/0":          ofString(trimNeeds, func(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }),
		"rtrim/0":          ofString(trimNeeds, func(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }),

		"startswith/1": ofStrings("startswith() requires string inputs", strings.HasPrefix),
		"endswith/1":   ofStrings("endswith() requires string inputs", strings.HasSuffix),
		"ltrimstr/1":   ofStrings("ltrimstr() requires string inputs", strings.TrimPrefix),
		"rtrimstr/1":   ofStrings("rtrimstr() requires string inputs", strings.TrimSuffix),
		"split/1": ofStrings("split input and separator must be strings",
			func(text, separator string) []any { return listOf(strings.Split(text, separator)) }),
	}
}

func ofString[T any](otherwise string, f func(string) T) builtin {
	return ofInput(func(in any) (any, error) {
		if text, ok := in.(string); ok {
			return f(text), nil
		}
		return nil, &thrown{otherwise}
	})
}

func ofStrings[T any](otherwise string, f func(in, arg string) T) builtin {
	return ofArgument(func(in, arg any) (any, error) {
		if both(kindString, in, arg) {
			return f(in.(string), arg.(string)), nil
		}
		return nil, &thrown{otherwise}
	})
}

func inASCII(convert func(rune) rune) func(string) string {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return r
			}
			return convert(r)
		}, text)
	}
}

func byteLength(in any) (any, error) {
	if text, ok := in.(string); ok {
		return len(text), nil
	}
	return nil, badValue(in, "only strings have UTF-8 byte length")
}

func fromJSON(in any) (any, error) {
	text, ok := in.(string)
	if !ok {
		return nil, badValue(in, "only strings can be parsed")
	}
	if strings.TrimSpace(text) == "" { // such as an empty reply, which Conductor lets pass
		return nil, nil
	}
	value, err := jsonv.Decode([]byte(text))
	if err != nil {
		return nil, throw("%s is not JSON: %v", describe(in), err)
	}
	return value, nil
}

func toNumber(in any) (any, error) {
	if kindOf(in) == kindNumber {
		return in, nil
	}
	text, _ := in.(string)
	if text = strings.TrimSpace(text); strings.EqualFold(text, "nan") {
		return math.NaN(), nil
	}
	if number, ok := parseNumber(text); ok {
		return number, nil
	}
	return nil, badValue(in, "cannot be parsed as a number")
}

func toBoolean(in any) (any, error) {
	switch in {
	case true, "true":
		return true, nil
	case false, "false":
		return false, nil
	}
	return nil, badValue(in, "cannot be parsed as a boolean")
}

func formatNamed(in, name any) (any, error) {
	if format := formats[toText(name)]; format != nil {
		return format(in)
	}
	return nil, throw("%s is not a valid format", toText(name))
}

// join takes null for an empty list, as Conductor does.
func join(in, separator any) (any, error) {
	if in == nil {
		return "", nil
	}
	items, err := valuesOf(in)
	if err != nil {
		return nil, err
	}
	between, isText := separator.(string)
	var joined strings.Builder
	for i, item := range items {
		if i > 0 {
			if !isText && separator != nil {
				return nil, badPair(joined.String(), separator, "cannot be added")
			}
			joined.WriteString(between)
		}
		if isContainer(item) {
			return nil, badPair(joined.String(), item, "cannot be added")
		}
		if item != nil {
			joined.WriteString(toText(item))
		}
	}
	return joined.String(), nil
}

func explode(text string) []any {
	points := make([]any, 0, len(text))
	for _, r := range text {
		points = append(points, int(r))
	}
	return points
}

func implode(in any) (any, error) {
	points, ok := in.([]any)
	if !ok {
		return nil, throw("implode input must be an array")
	}
	var text strings.Builder
	for _, item := range points {
		point, ok := toInt(item)
		if !ok || isNaN(item) {
			return nil, badValue(item, "can't be imploded, unicode codepoint needs to be numeric")
		}
		if point < 0 || point > utf8.MaxRune {
			point = utf8.RuneError
		}
		text.WriteRune(rune(point))
	}
	return text.String(), nil
}
