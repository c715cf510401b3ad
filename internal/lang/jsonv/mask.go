package jsonv

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

// Mask returns v with the whole value of each of the keys replaced by "***", at any depth.
func Mask(v any, keys []string) any {
	if len(keys) == 0 {
		return v
	}
	switch v := OpenAll(v).(type) {
	case *Object:
		masked := v.Clone()
		for i, m := range masked.members {
			if slices.Contains(keys, m.key) {
				masked.members[i].value = "***"
			} else {
				masked.members[i].value = Mask(m.value, keys)
			}
		}
		return masked
	case []any:
		return slice.Map(v, func(item any) any { return Mask(item, keys) })
	default:
		return v
	}
}
