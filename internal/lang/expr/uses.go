package expr

import (
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// maxAtBytes keeps many uses below one huge key from each holding a copy of it.
const maxAtBytes = 512

// Use is one expression in a value.
type Use struct {
	// At is the path of its string inside the value, such as headers.tags[0].
	At string
	// Expression is the text between ${ and }.
	Expression string
	// Root is the expression's text before its first dot.
	Root string
	// Names are the members that its path starts with, as far as they are written out.
	Names []string
	// UnknownFunction is true if its path calls one, and so never has a value.
	UnknownFunction bool
	// Err is set if it is not a valid JSONPath. One that holds another expression is not checked.
	Err error
}

// Uses lists the expressions in v, outer before inner. It leaves out one whose root is itself
// given by an expression, as nothing can be said of that before it runs.
func Uses(v any) []Use {
	var uses []Use
	eachExpression(v, nil, func(at []byte, e *expression) {
		root, _, _ := strings.Cut(strings.TrimSpace(e.source), ".")
		if e.computed != nil && strings.Contains(root, "${") {
			return
		}
		use := Use{At: spell(at), Expression: e.source, Root: root, Names: e.names()}
		if e.lookup != nil {
			use.Err, use.UnknownFunction = e.lookup.err, e.lookup.path != nil && e.lookup.path.broken
		}
		uses = append(uses, use)
	})
	return uses
}

func (e *expression) names() []string {
	l := e.lookup
	if l == nil {
		fixed, _, _ := strings.Cut(e.source, "${")
		l = parseLookup(fixed[:max(strings.LastIndexAny(fixed, ".["), 0)])
	}
	if l.origin != fromRoot || l.err != nil {
		return nil
	}
	return l.path.names
}

// Unclosed lists each ${ in v that no brace closes. Its Expression is the rest of the string.
func Unclosed(v any) []Use {
	var uses []Use
	eachString(v, nil, func(at []byte, s string) {
		for start := findOpening(s); start >= 0; start = findOpening(s) {
			_, rest, closed := cutBraces(s[start+len("${"):])
			if !closed {
				uses = append(uses, Use{At: spell(at), Expression: s[start+len("${"):]})
			}
			s = rest
		}
	})
	return uses
}

// WithStandIn returns s as it is expanded if each expression gives standIn, and whether it has any.
func WithStandIn(s, standIn string) (expanded string, varies bool) {
	var out strings.Builder
	for _, p := range parseText(s, 0) {
		out.WriteString(p.literal)
		if p.expression != nil {
			out.WriteString(standIn)
			varies = true
		}
	}
	return out.String(), varies
}

func spell(at []byte) string { return strings.ToValidUTF8(string(at), "") }

func eachExpression(v any, at []byte, visit func(at []byte, e *expression)) {
	eachString(v, at, func(at []byte, s string) {
		parseText(s, 0).each(func(e *expression) { visit(at, e) })
	})
}

func eachString(v any, at []byte, visit func(at []byte, s string)) {
	at = at[:min(len(at), maxAtBytes)]
	switch v := jsonv.OpenAll(v).(type) {
	case string:
		visit(at, v)
	case []any:
		for i, item := range v {
			eachString(item, append(strconv.AppendInt(append(at, '['), int64(i), 10), ']'), visit)
		}
	case *jsonv.Object:
		if len(at) > 0 {
			at = append(at, '.')
		}
		for key, member := range v.All() {
			eachString(member, append(at, key...), visit)
		}
	}
}

func (t text) each(visit func(*expression)) {
	for _, p := range t {
		if p.expression != nil {
			visit(p.expression)
			p.expression.computed.each(visit)
		}
	}
}
