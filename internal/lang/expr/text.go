package expr

import (
	"fmt"
	"strings"
)

// text is a string split at its expressions.
type text []part

// part is literal text, or an expression when that is set.
type part struct {
	literal    string
	expression *expression
}

// expression is the inside of one ${}.
type expression struct {
	source string
	// Exactly one of these is set: computed when source holds expressions of its own.
	lookup   *lookup
	computed text
}

func parseText(s string, nesting int) text {
	var t text
	addLiteral := func(literal string) {
		if literal != "" {
			t = append(t, part{literal: strings.ReplaceAll(literal, "$${", "${")})
		}
	}
	for {
		start := findOpening(s)
		if start < 0 {
			break
		}
		inside, rest, closed := cutBraces(s[start+len("${"):])
		if !closed {
			break
		}
		addLiteral(s[:start])
		t = append(t, part{expression: parseExpression(inside, nesting+1)})
		s = rest
	}
	addLiteral(s)
	return t
}

// findOpening returns the offset of the first ${ that is not escaped as $${, or -1.
func findOpening(s string) int {
	for from := 0; ; {
		i := strings.Index(s[from:], "${")
		if i < 0 {
			return -1
		}
		if i += from; i == 0 || s[i-1] != '$' {
			return i
		}
		from = i + len("${")
	}
}

// cutBraces splits s, which follows an opening brace, around the brace that balances it.
func cutBraces(s string) (inside, rest string, closed bool) {
	open := 1
	for i := range len(s) {
		switch s[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return s[:i], s[i+1:], true
			}
		}
	}
	return "", "", false
}

func parseExpression(source string, nesting int) *expression {
	e := &expression{source: source}
	if nesting > maxNesting {
		e.lookup = &lookup{err: fmt.Errorf("expressions are nested more than %d deep", maxNesting)}
		return e
	}
	inner := parseText(source, nesting)
	if literal, ok := inner.literal(); ok {
		e.lookup = parseLookup(literal)
	} else {
		e.computed = inner
	}
	return e
}

// literal returns the text itself if it holds no expression.
func (t text) literal() (string, bool) {
	if len(t) == 0 {
		return "", true
	}
	return t[0].literal, len(t) == 1 && t[0].expression == nil
}

// value keeps the JSON type of a text that is exactly one expression.
func (t text) value(ev *evaluator) any {
	if len(t) == 1 {
		v, _ := t[0].expression.evaluate(ev)
		return v
	}
	return t.render(ev)
}

func (t text) render(ev *evaluator) string {
	out := make([]byte, 0, 64)
	for _, p := range t {
		seam := len(out)
		if p.expression == nil {
			out = ev.appendText(out, p.literal, javaStyle)
		} else if v, many := p.expression.evaluate(ev); many {
			out = ev.appendText(out, v, jsonStyle)
		} else {
			out = ev.appendText(out, v, javaStyle)
		}
		if ev.err != nil {
			return ""
		}
		out = disarmSeam(out, seam)
	}
	return string(out)
}

// evaluate also reports whether the value is a list of matches.
func (e *expression) evaluate(ev *evaluator) (v any, many bool) {
	l := e.lookup
	if l == nil {
		source := e.computed.render(ev)
		if !ev.spend(min(len(source), maxPathBytes)) {
			return nil, false
		}
		l = parseLookup(source)
	}
	if l.origin == fromSecret && !e.meansSecret(ev.env.FromData) {
		return DisarmText("${" + l.source + "}"), false
	}
	return l.evaluate(ev)
}

// meansSecret is false if only data has made it the expression of a secret.
func (e *expression) meansSecret(fromData bool) bool {
	if e.lookup != nil {
		return !fromData || e.source == e.lookup.source
	}
	_, meant := e.secretStart()
	return meant && !fromData
}
