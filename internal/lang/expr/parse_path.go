package expr

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	nameStops = ".[(" + blanks
	// In a filter or an argument, a name also ends where an operator or the next argument begins.
	innerNameStops = nameStops + ")],<>=!~&|"
)

// parsePath parses a JSONPath whose leading "$." is optional.
func parsePath(source string) (*path, error) {
	if strings.HasPrefix(source, "$") || strings.HasPrefix(source, "@") {
		return parseSteps(source, 1)
	}
	return parseSteps(source, 0)
}

// parseSteps parses source from an offset. Only at offset 0 may a name come without its dot.
func parseSteps(source string, from int) (*path, error) {
	if len(source) > maxPathBytes {
		return nil, fmt.Errorf("the path is longer than %d bytes", maxPathBytes)
	}
	p := &parser{source: source, at: from}
	result := &path{}
	if from == 0 {
		p.afterDot(result, nameStops)
	}
	p.steps(result, nameStops)
	if p.rest() != "" {
		p.fail("unexpected %.1q", p.rest())
	}
	if p.err != nil {
		return nil, p.err
	}
	return result, nil
}

// innerPath parses a path that starts with @ or $ inside another.
func (p *parser) innerPath() *path {
	p.enter()
	defer p.leave()
	result := &path{relative: p.take("@")}
	if !result.relative {
		p.expect("$")
	}
	p.steps(result, innerNameStops)
	return result
}

func (p *parser) steps(to *path, stops string) {
	for {
		switch {
		case p.take("."):
			p.afterDot(to, stops)
		case p.take("["):
			p.bracket(to)
		default:
			return
		}
	}
}

func (p *parser) afterDot(to *path, stops string) {
	if p.take(".") {
		to.addMany(scanStep{})
	}
	if p.take("[") {
		p.bracket(to)
		return
	}
	if p.take("*") {
		to.addMany(wildcardStep{})
		return
	}
	switch name := p.until(stops); {
	case name == "":
		p.fail("expected a name")
	case p.take("("):
		p.call(to, name)
	default:
		to.addMember(name)
	}
}

func (p *parser) bracket(to *path) {
	switch {
	case p.accept("*"):
		to.addMany(wildcardStep{})
		p.expect("]")
	case p.take("?"):
		p.expect("(")
		to.addMany(filterStep{condition: p.anyOf(), scanning: to.endsInScan()})
		p.expect(")")
		p.expect("]")
	case p.nextIn(`'"`):
		p.quotedNames(to)
	default:
		p.positions(to)
		p.expect("]")
	}
}

func (p *parser) quotedNames(to *path) {
	names := []string{p.quoted()}
	for p.accept(",") {
		names = append(names, p.quoted())
	}
	p.expect("]")
	switch {
	case len(names) == 1:
		to.addMember(names[0])
	case p.nextIn(".["):
		to.addMany(membersStep(names))
	default:
		to.steps = append(to.steps, pickStep{names: names, needAll: to.endsInScan()})
	}
}

func (p *parser) positions(to *path) {
	first, present := p.integer(0)
	if p.accept(":") {
		end, _ := p.integer(math.MaxInt)
		if p.accept(":") { // Conductor takes a step, and ignores it
			p.integer(1)
		}
		to.addMany(sliceStep{first, end})
		return
	}
	indexes := indexesStep{first}
	for present && p.accept(",") {
		var index int
		index, present = p.integer(0)
		indexes = append(indexes, index)
	}
	if !present {
		p.fail("expected an index, a quoted name, * or a filter")
	}
	to.steps = append(to.steps, indexes)
	to.many = to.many || len(indexes) > 1
}

func (p *parser) call(to *path, name string) {
	call := callStep{function: functions[name], ofList: slices.Contains(listFunctions, name)}
	if call.function == nil {
		to.broken = true
	}
	p.commaSeparated(")", func() { call.arguments = append(call.arguments, p.operand()) })
	to.steps, to.mixes = append(to.steps, call), to.mixes || len(call.arguments) > 0
}

func (p *path) addMember(name string) {
	if len(p.steps) == 0 {
		p.names = append(p.names, name)
	} else {
		p.steps = append(p.steps, membersStep{name})
	}
}

func (p *path) addMany(s step) {
	p.steps = append(p.steps, s)
	p.many = true
}

func (p *path) endsInScan() bool {
	if len(p.steps) == 0 {
		return false
	}
	_, ok := p.steps[len(p.steps)-1].(scanStep)
	return ok
}
