package expr

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Literal returns the template that expands to a value, whatever its strings hold. The value is not changed.
func Literal(value any) any { return replaceInStrings(value, "${", "$${") }

// FromLiteral undoes Literal. It evaluates nothing.
func FromLiteral(template any) any { return replaceInStrings(template, "$${", "${") }

func replaceInStrings(value any, from, to string) any {
	switch value := jsonv.OpenAll(value).(type) {
	case string:
		return strings.ReplaceAll(value, from, to)
	case []any:
		return slice.Map(value, func(item any) any { return replaceInStrings(item, from, to) })
	case *jsonv.Object:
		replaced := value.Clone()
		for key, member := range value.All() {
			replaced.Set(key, replaceInStrings(member, from, to))
		}
		return replaced
	default:
		return value
	}
}
