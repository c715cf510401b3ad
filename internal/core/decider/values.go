package decider

import (
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// asObject returns a copy of an object, or an empty one for any other value.
func asObject(value any) *jsonv.Object {
	object, _ := jsonv.AsObject(value)
	return object.Clone()
}

// overlay sets the members of top in base.
func overlay(base *jsonv.Object, top any) *jsonv.Object {
	object, _ := jsonv.AsObject(top)
	for key, value := range object.All() {
		base.Set(key, value)
	}
	return base
}

// member returns nil for a missing member.
func member(object any, key string) any {
	value, _ := jsonv.Member(object, key)
	return value
}

// text reads a member as text, which is empty for null.
func text(object any, key string) string {
	value := member(object, key)
	if jsonv.IsNull(value) {
		return ""
	}
	return expr.Text(value)
}

func number(n int) jsonv.Number { return jsonv.Int(int64(n)) }

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
