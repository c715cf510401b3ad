// Package slice has what package slices lacks.
package slice

// Map returns what convert makes of each item, in order. The result is never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Strings returns the values of an enumeration as texts.
func Strings[T ~string](values []T) []string {
	return Map(values, func(v T) string { return string(v) })
}

// Find returns the first item that matches, or else the zero value.
func Find[T any](items []T, matches func(T) bool) (none T) {
	for _, item := range items {
		if matches(item) {
			return item
		}
	}
	return none
}
