package sqlstore

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/lang/query"
)

// tagColumn reads a run's tag, as unset if the run has none.
func (c *compiler) tagColumn(field query.Field) string {
	column, unset := "g.value", "''"
	if field.IsNumber() {
		column, unset = "g.number", "0"
	}
	name := "'" + string(field) + "'" // these can be sort keys, which bind nothing: the count shares the parameters
	if field != query.Partition && field != query.Compensation {
		name = c.bind(field.Tag())
	}
	return "coalesce((SELECT " + column + " FROM tags g WHERE g.run = r.key AND g.name = " + name + "), " + unset + ")"
}

// tagged is a range of tags_by_value that holds the tag of every run that meets a condition.
func (p *parameters) tagged(e *query.Expr) (from string, ok bool) {
	switch {
	case e.Field.Tag() == "" || e.Op == query.OpIsNull || e.Op == query.OpNotEqual || e.Op == query.OpLess:
		return "", false
	case e.Field.IsNumber() && slices.ContainsFunc(e.Numbers, func(n int64) bool { return n <= 0 }),
		slices.ContainsFunc(e.Values, func(value string) bool { return value == "" || value[0] == '*' }):
		return "", false // a run without the tag may meet it
	}
	from = "tags d WHERE d.value IS NOT NULL AND d.name = " + p.bind(e.Field.Tag())
	if isMatch(e) && !e.Field.IsNumber() {
		from += " AND " + p.among("d.value", e.Values)
	}
	return from, true
}

// rareTag returns a term whose tag is on so few runs that a search should start from those, or nil.
func rareTag(session Session, terms []*query.Expr) (*query.Expr, error) {
	const few = 20000
	for _, term := range terms {
		var p parameters
		if from, ok := p.tagged(term); ok {
			var size int64
			count(session, []string{from}, p.args, few, &size)
			if err := session.Flush(); err != nil || size < few {
				return term, err
			}
		}
	}
	return nil, nil
}
