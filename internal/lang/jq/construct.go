package jq

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// numberLiteral keeps the fraction of a whole number such as 1.0.
func numberLiteral(text string) any {
	number, _ := parseNumber(text)
	if whole, ok := number.(int); ok && !jsonv.Number(text).IsInteger() {
		return jsonv.Float(float64(whole))
	}
	return number
}

func array(items *node) *node {
	return computed(func(env *frame, in any) (any, error) { return items.collect(env, in) })
}

var otherThanText = []gojq.TermType{gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber}

func (c *compiler) objectKey(name string, text *gojq.String, q *gojq.Query, s *scope) *node {
	if q != nil && q.Term != nil && slices.Contains(otherThanText, q.Term.Type) {
		c.flaws = append(c.flaws, fmt.Sprintf("the key %s is not a string", q))
	}
	return c.key(name, text, q, s)
}

func (c *compiler) object(object *gojq.Object, s *scope) *node {
	var parts []*node // key, value, key, value
	for _, entry := range object.KeyVals {
		switch key := c.objectKey(entry.Key, entry.KeyString, entry.KeyQuery, s); {
		case entry.Val != nil:
			parts = append(parts, key, c.query(entry.Val, s, false))
		case isVariable(entry.Key):
			parts = append(parts, literal(entry.Key[1:]), key)
		default:
			parts = append(parts, key, nil)
		}
	}
	// A key that stands alone takes its value from the input. It is evaluated once, as it may have several outputs.
	alone := make([]bool, len(parts))
	for i, part := range parts {
		if alone[i] = part == nil; alone[i] {
			parts[i] = identity
		}
	}
	return combine(parts, func(in any, values []any) (_ any, err error) {
		built := jsonv.NewObjectSize(len(values) / 2)
		for i := 0; i < len(values); i += 2 {
			key, ok := values[i].(string)
			if !ok {
				return nil, throw("Cannot use %s as object key", describe(values[i]))
			}
			value := values[i+1]
			if alone[i+1] {
				if value, err = index(in, values[i]); err != nil {
					return nil, err
				}
			}
			built.Set(key, value)
		}
		return built, nil
	})
}

// text compiles a string, whose interpolations go through format. The first of them varies fastest.
func (c *compiler) text(text *gojq.String, format formatter, s *scope) *node {
	if text.Queries == nil {
		return literal(text.Str)
	}
	parts := make([]*node, len(text.Queries))
	for i, q := range text.Queries {
		parts[i] = c.query(q, s, false)
		if q.Term.Type != gojq.TermTypeString {
			parts[i] = pipe(parts[i], format.filter())
		}
	}
	slices.Reverse(parts)
	return combine(parts, func(_ any, values []any) (any, error) {
		var joined strings.Builder
		for _, value := range slices.Backward(values) {
			joined.WriteString(value.(string))
		}
		return joined.String(), nil
	})
}

func (c *compiler) format(term *gojq.Term, s *scope) *node {
	format := formats[term.Format[1:]]
	switch {
	case format == nil:
		return c.flaw("%s is not a valid format", term.Format)
	case term.Str == nil:
		return format.filter()
	default:
		return c.text(term.Str, format, s)
	}
}
