package jq

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/itchyny/gojq"
)

// Conductor takes {a: .x as $v | f}, where jq and gojq want parentheses around the value. parse gets such a binding
// past gojq as {a: .x | bind::v | f}: no query can name a module's function, so that means nothing else.
const bindingMark = "bind::"

var bareBinding = regexp.MustCompile(`^as\s+\$(\w+)(\s*\|)`)

func parse(source string) (*gojq.Query, error) {
	for added := 0; ; {
		tree, err := gojq.Parse(source)
		at, ok := errors.AsType[*gojq.ParseError](err)
		if !ok {
			return tree, err
		}
		start := max(at.Offset-len(at.Token), 0)
		if !bareBinding.MatchString(source[start:]) {
			return nil, fmt.Errorf("%w, at byte %d of the query", err, at.Offset-added)
		}
		marked := source[:start] + bareBinding.ReplaceAllString(source[start:], "| "+bindingMark+"$1$2")
		source, added = marked, added+len(marked)-len(source)
	}
}

// asConductorReads returns q as Conductor would have parsed it.
func asConductorReads(q *gojq.Query) *gojq.Query {
	switch {
	case q.Op == gojq.OpAlt && isAssignment(q.Left.Op): // .a = .b // 0 is .a = (.b // 0)
		return &gojq.Query{Left: q.Left.Left, Op: q.Left.Op, Right: &gojq.Query{Left: q.Left.Right, Op: gojq.OpAlt, Right: q.Right}}
	case q.Op == gojq.OpPipe && q.Right.Op == gojq.OpPipe && q.Right.Left.Term != nil && q.Right.Left.Term.Func != nil:
		if name, marked := strings.CutPrefix(q.Right.Left.Term.Func.Name, bindingMark); marked {
			return &gojq.Query{Left: q.Left, Op: gojq.OpPipe, Patterns: []*gojq.Pattern{{Name: "$" + name}}, Right: q.Right.Right}
		}
	}
	return q
}
