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

// text reads a member as text, which is empty for null.
func text(object any, key string) string {
	value := jsonv.Get(object, key)
	if jsonv.IsNull(value) {
		return ""
	}
	return expr.Text(value)
}

func number(n int) jsonv.Number { return jsonv.Int(int64(n)) }
