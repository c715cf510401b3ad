package document

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Position counts from 1, and in characters, as editors do.
type Position struct{ Line, Column int }

// Error is a fault at one position of a file.
type Error struct {
	File string
	Position
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d:%d: %v", e.File, e.Line, e.Column, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

func errorAt(file string, at Position, format string, args ...any) error {
	return &Error{File: file, Position: at, Cause: fmt.Errorf(format, args...)}
}

// positions says where a value stands; for a member of an object, where its key does.
type positions struct {
	Position
	inner map[string]*positions // by key, or by index
}

func (p *positions) add(key string, inner *positions) {
	if p.inner == nil {
		p.inner = map[string]*positions{}
	}
	p.inner[key] = inner
}

var pathPunctuation = strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "")

func (p *positions) find(path string) *positions {
	steps := strings.Split(strings.TrimPrefix(pathPunctuation.Replace(path), "."), ".")
	first := 0
	for last := range steps { // a key with dots in it spans several steps
		if inner := p.inner[strings.Join(steps[first:last+1], ".")]; inner != nil {
			p, first = inner, last+1
		}
	}
	return p
}

// cursor turns rising offsets into positions, reading the text once.
type cursor struct {
	text   []byte
	offset int
	at     Position
}

func newCursor(text []byte) *cursor { return &cursor{text: text, at: Position{Line: 1, Column: 1}} }

func (c *cursor) moveTo(offset int) Position {
	for ; c.offset < min(offset, len(c.text)); c.offset++ {
		if b := c.text[c.offset]; b == '\n' {
			c.at = Position{Line: c.at.Line + 1, Column: 1}
		} else if utf8.RuneStart(b) {
			c.at.Column++
		}
	}
	return c.at
}
