package player

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var savedReference = regexp.MustCompile(`\{\{([\w.]+)\}\}`)

// fill replaces @@ and {{saved.values}} in every key and string. A string that is one reference
// and nothing else takes the saved value's type.
func (p *play) fill(value any) (filled any, err error) {
	lookUp := func(reference string) any {
		saved, ok := at(p.saved, strings.Trim(reference, "{}"))
		if !ok {
			err = fmt.Errorf("no saved value %s", reference)
		}
		return saved
	}
	filled = mapped(value, func(scalar any) any {
		s, ok := scalar.(string)
		if !ok {
			return scalar
		}
		s = strings.ReplaceAll(s, "@@", p.suffix)
		if s != "" && savedReference.FindString(s) == s {
			return lookUp(s)
		}
		return savedReference.ReplaceAllStringFunc(s, func(reference string) string { return text(lookUp(reference)) })
	})
	return filled, err
}

// at follows a dotted path of keys and list indexes.
func at(value any, path string) (any, bool) {
	for key := range strings.SplitSeq(path, ".") {
		var found bool
		if index, err := strconv.Atoi(key); err == nil && index < len(list(value)) {
			value = list(value)[index]
		} else if value, found = object(value).Get(key); !found {
			return nil, false
		}
	}
	return value, true
}

// mapped returns a copy of value with change applied to every key and scalar.
func mapped(value any, change func(any) any) any {
	switch value := value.(type) {
	case *jsonv.Object:
		copied := jsonv.NewObject()
		for key, item := range value.All() {
			copied.Set(text(change(key)), mapped(item, change))
		}
		return copied
	case []any:
		return slice.Map(value, func(item any) any { return mapped(item, change) })
	default:
		return change(value)
	}
}

// spaced writes JSON as scenarios' patterns read it: in ASCII, with a space after commas and colons.
func spaced(value any) string {
	var parts []string
	switch value := value.(type) {
	case *jsonv.Object:
		for key, item := range value.All() {
			parts = append(parts, spaced(key)+": "+spaced(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		return "[" + strings.Join(slice.Map(value, spaced), ", ") + "]"
	}
	var ascii []byte
	for _, unit := range utf16.Encode([]rune(string(jsonv.Encode(value)))) {
		if unit <= unicode.MaxASCII {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return string(ascii)
}

// text is a string itself, and any other value as JSON.
func text(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return spaced(value)
}

func brief(value any) string { return fmt.Sprintf("%.400s", jsonv.Encode(value)) }

func object(value any) *jsonv.Object {
	o, _ := value.(*jsonv.Object)
	return o
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func member(value any, key string) any { return memberOr(value, key, nil) }

func memberOr(value any, key string, fallback any) any {
	if found, ok := object(value).Get(key); ok {
		return found
	}
	return fallback
}

func number(step *jsonv.Object, key string, fallback float64) float64 {
	if n, ok := member(step, key).(jsonv.Number); ok {
		return n.Float64()
	}
	return fallback
}

func seconds(step *jsonv.Object, key string, fallback float64) time.Duration {
	return time.Duration(number(step, key, fallback) * float64(time.Second))
}

// blank reports whether a value is null, false, zero or empty.
func blank(value any) bool {
	return slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, spaced(value))
}
