// Package intl formats and compares as ECMA-402 says, from CLDR's data. It knows no JavaScript engine.
//
// Where ECMA-402 falls back to another locale or ignores an unknown option, this package fails and names it.
package intl

import (
	"fmt"
	"strings"
)

// Error is what a script gets thrown.
type Error struct {
	// Class is RangeError or TypeError.
	Class, Message string
	// Unknown counts the options that the constructor does not have.
	Unknown int
}

func (e *Error) Error() string { return e.Class + ": " + e.Message }

func rangeError(format string, args ...any) *Error {
	return &Error{Class: "RangeError", Message: fmt.Sprintf(format, args...)}
}

func typeError(format string, args ...any) *Error {
	return &Error{Class: "TypeError", Message: fmt.Sprintf(format, args...)}
}

// Part is a piece of formatted text, as formatToParts lists them.
type Part struct{ Type, Value string }

// Parts is a formatted text.
type Parts []Part

func (p Parts) String() string {
	var text strings.Builder
	for _, part := range p {
		text.WriteString(part.Value)
	}
	return text.String()
}

const literal = "literal"

// add joins neighbouring literals, and leaves out empty parts.
func (p Parts) add(parts ...Part) Parts {
	for _, part := range parts {
		if last := len(p) - 1; last >= 0 && part.Type == literal && p[last].Type == literal {
			p[last].Value += part.Value
		} else if part.Value != "" {
			p = append(p, part)
		}
	}
	return p
}

// fill replaces {0}, {1} and so on in a pattern.
func fill(pattern string, values ...string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, fmt.Sprintf("{%d}", i), value)
	}
	return strings.NewReplacer(pairs...).Replace(pattern)
}

// around puts parts in the place of a pattern's {0}. The rest of the pattern, but for the spaces at its ends, is of the given type.
func around(pattern, kind string, inner Parts) Parts {
	before, after, found := strings.Cut(pattern, "{0}")
	parts := trimmed(kind, before)
	if found {
		parts = parts.add(inner...)
	}
	return parts.add(trimmed(kind, after)...)
}

func trimmed(kind, text string) Parts {
	core := strings.TrimSpace(text)
	start := strings.Index(text, core)
	return Parts{}.add(Part{literal, text[:start]}, Part{kind, core}, Part{literal, text[start+len(core):]})
}
