package expr

import (
	"math"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// style is how containers and the strings inside them are written.
type style struct {
	comma, colon string
	quoted       bool
}

var (
	javaStyle = &style{comma: ", ", colon: "="}
	jsonStyle = &style{comma: ",", colon: ":", quoted: true}
)

// Text writes v as it reads inside a longer string, which is how Java prints it: 1.0E10,
// [1, x], {a=1, b=x}. The text of a list or an object is cut off near DefaultMaxBytes.
func Text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return string(newEvaluator(nil).appendText(nil, v, javaStyle))
}

func (ev *evaluator) appendText(out []byte, v any, s *style) []byte {
	return ev.appendValue(out, v, s, 0)
}

func (ev *evaluator) appendValue(out []byte, v any, s *style, depth int) []byte {
	if !ev.descend(depth) {
		return out
	}
	switch v := ev.openAll(v).(type) {
	case string:
		return ev.appendString(out, v, s)
	case jsonv.Number:
		return ev.write(out, numberText(v))
	case []any:
		out = ev.write(out, "[")
		for i := 0; i < len(v) && ev.err == nil; i++ {
			if i > 0 {
				out = ev.write(out, s.comma)
			}
			out = ev.appendValue(out, v[i], s, depth+1)
		}
		return ev.write(out, "]")
	case *jsonv.Object:
		out = ev.write(out, "{")
		separator := ""
		for key, member := range v.All() {
			if ev.err != nil {
				break
			}
			out = ev.appendString(ev.write(out, separator), key, s)
			out = ev.appendValue(ev.write(out, s.colon), member, s, depth+1)
			separator = s.comma
		}
		return ev.write(out, "}")
	default:
		return ev.write(out, string(jsonv.Encode(v)))
	}
}

func (ev *evaluator) appendString(out []byte, text string, s *style) []byte {
	if s.quoted {
		text = string(jsonv.AppendString(nil, text))
	}
	return ev.write(out, text)
}

func (ev *evaluator) write(out []byte, text string) []byte {
	if ev.textBytes += len(text); ev.textBytes > ev.env.MaxBytes {
		ev.exceed("expressions build more than %d bytes of text", ev.env.MaxBytes)
	}
	if ev.err != nil {
		return out
	}
	return append(out, text...)
}

func numberText(n jsonv.Number) string {
	// Rewriting a number shortens it, so the bound on text would not limit the work on a huge one.
	const maxFloatBytes = 1024
	if len(n) > maxFloatBytes || n.IsInteger() {
		return string(n)
	}
	if f := n.Float64(); !math.IsInf(f, 0) {
		return string(jsonv.Float(f))
	}
	return string(n)
}
