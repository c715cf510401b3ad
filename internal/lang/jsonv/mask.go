package jsonv

import "slices"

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
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = Mask(item, keys)
		}
		return masked
	default:
		return v
	}
}
