package telemetry

import (
	"strings"
	"sync"
)

// otherName labels the sum of all the names that came after a family was full.
const otherName = "_other"

// family holds the series of each value of one label, and bounds how many values there are.
type family[T any] struct {
	limit  int
	create func(name string) T

	mu     sync.Mutex
	byName map[string]T
}

func newFamily[T any](limit int, create func(name string) T) *family[T] {
	return &family[T]{limit: limit, create: create, byName: map[string]T{}}
}

func (f *family[T]) of(name string) T {
	f.mu.Lock()
	defer f.mu.Unlock()
	series, known := f.byName[name]
	if !known && len(f.byName) >= f.limit {
		name = otherName
		series, known = f.byName[name]
	}
	if !known {
		series = f.create(strings.ToValidUTF8(name, "\uFFFD")) // the library panics at any other label
		f.byName[name] = series
	}
	return series
}
