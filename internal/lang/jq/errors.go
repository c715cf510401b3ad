package jq

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// thrown is the only error that try catches.
type thrown struct{ value any }

func (t *thrown) Error() string { return toText(t.value) }

func throw(format string, args ...any) error { return &thrown{fmt.Sprintf(format, args...)} }

// caught returns the value of an error that try catches.
func caught(err error) (any, bool) {
	if t, ok := errors.AsType[*thrown](err); ok {
		return t.value, true
	}
	return nil, false
}

var errHalt = errors.New("halt")

// Error makes a frame the signal that ends its label, or the filter that made it for that purpose.
func (*frame) Error() string { return "break" }

// stoppable calls run, which may return stop to end early.
func stoppable(run func(stop *frame) error) error {
	stop := new(frame)
	if err := run(stop); !errors.Is(err, stop) {
		return err
	}
	return nil
}

const maxPreviewBytes = 29

// preview is the start of a value's JSON, for a message.
func preview(value any) string {
	e := encoder{stopAfter: maxPreviewBytes}
	e.value(value)
	if len(e.out) <= maxPreviewBytes {
		return string(e.out)
	}
	ending := "..."
	if i := strings.IndexByte(`"[{`, e.out[0]); i >= 0 {
		ending += `"]}`[i : i+1]
	}
	cut := maxPreviewBytes - len(ending)
	for !utf8.RuneStart(e.out[cut]) {
		cut--
	}
	return string(e.out[:cut]) + ending
}

func describe(value any) string { return kindOf(value).String() + " (" + preview(value) + ")" }

func badValue(value any, problem string) error { return throw("%s %s", describe(value), problem) }

func badPair(a, b any, problem string) error {
	return throw("%s and %s %s", describe(a), describe(b), problem)
}
