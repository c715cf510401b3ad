package query

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// The limits of a query, which keep its SQL within what every store accepts.
const (
	MaxBytes       = 64 << 10
	MaxDepth       = 32 // of parentheses
	MaxComparisons = 200
	MaxValues      = 1000
)

// Parse reads a query. Blank text or * matches everything and gives nil.
// Errors are of kind fault.ErrInvalid.
func Parse(subject Subject, text string) (*Expr, error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "" || trimmed == "*":
		return nil, nil
	case len(text) > MaxBytes:
		return nil, fault.Invalid("query: longer than the limit of %d bytes", MaxBytes)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return nil, fault.Invalid("query: must be UTF-8 text without a NUL character")
	}
	p := &parser{scanner: scanner{text: text}, subject: subject}
	expr, err := p.disjunction(0)
	if err != nil {
		return nil, err
	}
	if p.skipSpace(); p.rest() != "" {
		return nil, p.expected("AND or OR")
	}
	return expr, nil
}

type parser struct {
	scanner
	subject     Subject
	comparisons int
	values      int
}

func (p *parser) disjunction(depth int) (*Expr, error) {
	return p.joined("OR", depth, p.conjunction, func(terms []*Expr) *Expr { return &Expr{Or: terms} })
}

func (p *parser) conjunction(depth int) (*Expr, error) {
	return p.joined("AND", depth, p.term, func(terms []*Expr) *Expr { return &Expr{And: terms} })
}

// joined reads terms with a keyword between them. A single one is not wrapped.
func (p *parser) joined(keyword string, depth int, next func(int) (*Expr, error), join func([]*Expr) *Expr) (*Expr, error) {
	var terms []*Expr
	for more := true; more; more = p.keyword(keyword) {
		term, err := next(depth)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
	}
	if len(terms) == 1 {
		return terms[0], nil
	}
	return join(terms), nil
}

func (p *parser) term(depth int) (*Expr, error) {
	if !p.symbol("(") {
		return p.comparison()
	}
	if depth == MaxDepth {
		return nil, p.errorf("parentheses are nested past the depth limit of %d", MaxDepth)
	}
	expr, err := p.disjunction(depth + 1)
	if err == nil && !p.symbol(")") {
		return nil, p.expected(")")
	}
	return expr, err
}

func (p *parser) comparison() (*Expr, error) {
	if p.comparisons++; p.comparisons > MaxComparisons {
		return nil, p.errorf("more than the limit of %d comparisons", MaxComparisons)
	}
	field, err := p.field()
	if err != nil {
		return nil, err
	}
	op, err := p.operator()
	if err != nil {
		return nil, err
	}
	if field.IsNumber() && op == OpStartsWith {
		return nil, p.errorf("STARTS_WITH is for text, and %s is a number", field)
	}
	values, err := p.operands(op)
	if err != nil {
		return nil, err
	}
	if field.IsNumber() {
		return compareNumbers(field, op, values)
	}
	return compareText(field, op, values), nil
}

func (p *parser) field() (Field, error) {
	name := p.peekWord()
	if name == "" {
		return "", p.expected("a field")
	}
	if name == LabelPrefix && p.subject == Workflows {
		for _, quote := range []string{`"`, `'`} {
			if p.symbol(LabelPrefix + quote) {
				key, err := p.quoted(quote[0])
				return Field(LabelPrefix + key), err
			}
		}
	}
	if tag := tagName.FindString(p.rest()); tag != "" && p.subject == Workflows {
		p.at += len(tag)
		return Field(tag), nil
	}
	field, err := p.subject.field(name)
	if err != nil {
		return "", p.errorf("%w", err)
	}
	p.at += len(name)
	return field, nil
}

func (p *parser) operator() (Op, error) {
	// Otherwise the second character would silently begin a bare value.
	p.skipSpace()
	if !slices.ContainsFunc([]string{">=", "<=", "==", "<>"}, func(s string) bool { return strings.HasPrefix(p.rest(), s) }) {
		for _, op := range []Op{OpEqual, OpNotEqual, OpLess, OpGreater} {
			if p.symbol(string(op)) {
				return op, nil
			}
		}
	}
	for _, op := range []Op{OpIn, OpBetween, OpStartsWith} {
		if p.keyword(string(op)) {
			return op, nil
		}
	}
	if !p.keyword("IS") {
		return "", p.expected("=, !=, <, >, IN, BETWEEN, STARTS_WITH or IS")
	}
	op := OpIsNull
	if p.keyword("NOT") {
		op = OpIsNotNull
	}
	if !p.keyword("NULL") {
		return "", p.expected("NULL")
	}
	return op, nil
}

func (p *parser) operands(op Op) ([]string, error) {
	switch op {
	case OpIsNull, OpIsNotNull:
		return nil, nil
	case OpEqual, OpIn:
		return p.list()
	}
	first, err := p.operand()
	if err != nil || op != OpBetween {
		return []string{first}, err
	}
	if !p.keyword("AND") {
		return nil, p.expected("AND")
	}
	second, err := p.operand()
	return []string{first, second}, err
}

// list reads values joined by commas, in parentheses or not.
func (p *parser) list() ([]string, error) {
	enclosed := p.symbol("(")
	var values []string
	for more := true; more; more = p.symbol(",") {
		value, err := p.operand()
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	if enclosed && !p.symbol(")") {
		return nil, p.expected("a comma or )")
	}
	return values, nil
}

func (p *parser) operand() (string, error) {
	if p.values++; p.values > MaxValues {
		return "", p.errorf("more than the limit of %d values", MaxValues)
	}
	return p.value()
}

// byCount spells a match with one value as =, and with several as IN.
func byCount(op Op, count int) Op {
	switch {
	case op == OpIn && count == 1:
		return OpEqual
	case op == OpEqual && count > 1:
		return OpIn
	}
	return op
}

func compareNumbers(field Field, op Op, values []string) (*Expr, error) {
	expr := &Expr{Field: field, Op: byCount(op, len(values))}
	for _, value := range values {
		number, err := strconv.ParseInt(value, 10, 64)
		if err != nil && !field.IsTime() {
			return nil, fault.Invalid("query: %.60s takes a whole number, not %.60q", field, value)
		} else if err != nil {
			return nil, fault.Invalid("query: %s takes epoch milliseconds, not %.60q", field, value)
		}
		expr.Numbers = append(expr.Numbers, number)
	}
	return expr, nil
}

// compareText rewrites comparisons with "" as null tests, so that a store may keep absent text either way.
func compareText(field Field, op Op, values []string) *Expr {
	op = byCount(op, len(values))
	isNull := &Expr{Field: field, Op: OpIsNull}
	switch {
	case op == OpEqual && values[0] == "":
		return isNull
	case op == OpNotEqual && values[0] == "":
		return &Expr{Field: field, Op: OpIsNotNull}
	case op == OpEqual && strings.Contains(values[0], "*"):
		op = OpLike
	case op == OpIn && slices.Contains(values, ""):
		values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		if len(values) == 0 {
			return isNull
		}
		return &Expr{Or: []*Expr{isNull, {Field: field, Op: OpIn, Values: values}}}
	}
	return &Expr{Field: field, Op: op, Values: values}
}
