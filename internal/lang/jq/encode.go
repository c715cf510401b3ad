package jq

import (
	"math"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// encoder writes values as JSON. A fraction has Java's form, as it has on Conductor.
type encoder struct {
	out []byte
	// verbatim keeps the text of a number that was not computed with: 1.50 stays 1.50.
	verbatim bool
	// stopAfter, if not 0, is how many bytes are needed. What follows them is not valid.
	stopAfter int
}

func (e *encoder) done() bool { return e.stopAfter > 0 && len(e.out) > e.stopAfter }

func (e *encoder) separate(opening byte) {
	if e.out[len(e.out)-1] != opening {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) value(value any) {
	switch v := value.(type) {
	case string:
		if e.stopAfter > 0 {
			v = v[:min(len(v), 2*e.stopAfter)]
		}
		e.out = jsonv.AppendString(e.out, v)
	case float64:
		e.out = append(e.out, jsonv.Float(max(-math.MaxFloat64, min(v, math.MaxFloat64)))...)
	case jsonv.Number:
		if e.verbatim || v.IsInteger() {
			e.out = append(e.out, v...)
		} else {
			e.value(v.Float64())
		}
	case []any:
		e.list(v)
	case *jsonv.Object:
		e.object(v)
	default:
		e.out = jsonv.Append(e.out, v)
	}
}

func (e *encoder) list(list []any) {
	e.out = append(e.out, '[')
	for _, item := range list {
		if e.done() {
			return
		}
		e.separate('[')
		e.value(item)
	}
	e.out = append(e.out, ']')
}

func (e *encoder) object(object *jsonv.Object) {
	e.out = append(e.out, '{')
	for key, member := range object.All() {
		if e.done() {
			return
		}
		e.separate('{')
		e.out = append(jsonv.AppendString(e.out, key), ':')
		e.value(member)
	}
	e.out = append(e.out, '}')
}

func toJSON(value any) string {
	var e encoder
	e.value(value)
	return string(e.out)
}

func toText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return toJSON(value)
}
