package expr

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

func (p *parser) anyOf() condition {
	alternatives := p.allOf()
	for p.accept("||") {
		alternatives = either(alternatives, p.allOf())
	}
	return alternatives
}

func (p *parser) allOf() condition {
	terms := p.term()
	for p.accept("&&") {
		terms = both(terms, p.term())
	}
	return terms
}

func (p *parser) term() condition {
	p.enter()
	defer p.leave()
	if p.accept("!") {
		return not(p.term())
	}
	if p.take("(") {
		inner := p.anyOf()
		p.expect(")")
		return inner
	}
	left := p.operand()
	p.skipBlanks()
	start := p.at
	name := p.while("<>=!~")
	if name == "" {
		name = strings.ToLower(p.while(letters))
	}
	switch {
	case name == "" && left.path != nil:
		return left.path.exists
	case name == "=~":
		return matches(left, p.pattern())
	case operators[name] == nil:
		p.at = start
		p.fail("expected an operator")
	}
	return comparison(left, operators[name], p.operand())
}

func (p *parser) operand() operand {
	p.skipBlanks()
	if p.nextIn("@$") {
		return operand{path: p.innerPath()}
	}
	return operand{literal: p.literal(false)}
}

// literal parses JSON whose strings may have single quotes. Inside a list they may have none,
// because that is how a nested expression writes one: [a, b].
func (p *parser) literal(inList bool) any {
	p.enter()
	defer p.leave()
	switch {
	case p.accept("["):
		list := []any{}
		p.commaSeparated("]", func() { list = append(list, p.literal(true)) })
		return list
	case p.take("{"):
		object := jsonv.NewObject()
		p.commaSeparated("}", func() {
			key := p.quoted()
			p.expect(":")
			object.Set(key, p.literal(false))
		})
		return object
	case p.nextIn(`'"`):
		return p.quoted()
	}
	start := p.at
	var word string
	if inList {
		word = strings.TrimRight(p.until(",]"), blanks)
	} else {
		word = p.while(letters + "0123456789+-.")
	}
	if v, err := jsonv.Decode([]byte(word)); err == nil {
		return v
	}
	if isDecimal(word) && !inList {
		return jsonv.Float(jsonv.Number(word).Float64())
	}
	if word == "" || !inList {
		p.at = start
		p.fail("expected a path, a number, a quoted text, a list, true, false or null")
	}
	return word
}

func (p *parser) commaSeparated(closing string, item func()) {
	if p.accept(closing) {
		return
	}
	for more := true; more; more = p.accept(",") {
		item()
	}
	p.expect(closing)
}
