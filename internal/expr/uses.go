package expr

import (
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

// maxPlaceBytes keeps many uses below one huge key from each holding a copy of it.
const maxPlaceBytes = 512

// Use is one expression in a value.
type Use struct {
	// At is the place of its string inside the value, such as headers.tags[0].
	At string
	// Expression is the text between ${ and }.
	Expression string
	// Root is the expression's text before its first dot.
	Root string
	// Err is set if it is not a valid JSONPath. One that holds another expression is not checked.
	Err error
}

// Uses lists the expressions in v, outer before inner. It leaves out one whose root is itself
// given by an expression, as nothing can be said of that before it runs.
func Uses(v any) []Use {
	var uses []Use
	eachExpression(v, nil, func(place []byte, e *expression) {
		root, _, _ := strings.Cut(strings.TrimSpace(e.source), ".")
		if e.computed != nil && strings.Contains(root, "${") {
			return
		}
		at := strings.ToValidUTF8(string(place[:min(len(place), maxPlaceBytes)]), "")
		use := Use{At: at, Expression: e.source, Root: root}
		if e.lookup != nil {
			use.Err = e.lookup.err
		}
		uses = append(uses, use)
	})
	return uses
}

func eachExpression(v any, place []byte, visit func(place []byte, e *expression)) {
	place = place[:min(len(place), maxPlaceBytes)]
	switch v := jsonv.OpenAll(v).(type) {
	case string:
		parseText(v, 0).each(func(e *expression) { visit(place, e) })
	case []any:
		for i, item := range v {
			eachExpression(item, append(strconv.AppendInt(append(place, '['), int64(i), 10), ']'), visit)
		}
	case *jsonv.Object:
		if len(place) > 0 {
			place = append(place, '.')
		}
		for key, member := range v.All() {
			eachExpression(member, append(place, key...), visit)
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
