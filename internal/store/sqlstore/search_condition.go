package sqlstore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

const (
	always = "1 = 1"
	never  = "1 = 0"
)

// parameters gathers the arguments of one statement.
type parameters struct{ args []any }

func (p *parameters) bind(value any) string {
	p.args = append(p.args, value)
	return "$" + strconv.Itoa(len(p.args))
}

func in(column string, operands []string) string {
	switch len(operands) {
	case 0:
		return never
	case 1:
		return column + " = " + operands[0]
	}
	return column + " IN (" + strings.Join(operands, ", ") + ")"
}

func (p *parameters) bindAll(texts []string) (operands []string) {
	for _, text := range texts {
		if storable(text) {
			operands = append(operands, p.bind(text))
		}
	}
	return operands
}

func (p *parameters) among(column string, texts []string) string { return in(column, p.bindAll(texts)) }

// joined nests its terms in halves, since SQLite bounds the depth of an expression.
func joined(terms []string, operator, empty string) string {
	switch len(terms) {
	case 0:
		return empty
	case 1:
		return terms[0]
	}
	half := len(terms) / 2
	return "(" + joined(terms[:half], operator, empty) + operator + joined(terms[half:], operator, empty) + ")"
}

// The columns behind the fields, with runs as r and tasks as t. A task's id sorts as its address does.
var (
	runFields = map[query.Field]string{
		query.WorkflowID: "r.id", query.WorkflowType: "r.name", query.Status: "r.status",
		query.StartTime: "r.start_time", query.UpdateTime: "r.update_time", query.EndTime: "r.end_time",
		query.CorrelationID: "r.correlation_id", query.ParentWorkflowID: "r.parent_id", query.Classifier: "r.classifier",
		query.Version: "r.version",
	}
	taskFields = map[query.Field]string{
		query.WorkflowID: "(SELECT o.id FROM runs o WHERE o.key = t.run)", query.WorkflowType: "t.workflow", query.Status: "t.status",
		query.StartTime: "t.start_time", query.UpdateTime: "t.update_time", query.EndTime: "t.end_time",
		query.TaskID: "t.run", query.TaskType: "t.type", query.TaskDefName: "t.def_name", query.QueueDomain: queueDomain,
		query.WorkerID: "t.worker_id",
	}
)

// queueDomain is decider.SplitQueue in SQL.
const queueDomain = "COALESCE((SELECT CASE WHEN substr(w.queue, 1, 1) = '\x01' THEN substr(w.queue, length(t.type) + 3)" +
	" WHEN length(w.queue) > length(t.type) THEN substr(w.queue, 1, length(replace(w.queue, '\x01', '')) - length(t.type) - 1)" +
	" END FROM work w WHERE w.run = t.run AND w.n = t.n), '')"

// compiler turns a query into SQL. Users' text reaches the database only as parameters.
type compiler struct {
	parameters
	dialect Dialect
	subject query.Subject
	err     error
}

func (c *compiler) column(field query.Field) string {
	fields := runFields
	if c.subject == query.Tasks {
		fields = taskFields
	} else if field.Tag() != "" {
		return c.tagColumn(field)
	}
	column, known := fields[field]
	if !known {
		c.err = fault.Invalid("query: unknown field %.60q", field)
	}
	if field == query.WorkerID && c.dialect.CastsBytes {
		return "CAST(" + column + " AS TEXT)"
	}
	return column
}

func (c *compiler) all(exprs []*query.Expr) string {
	return joined(slice.Map(exprs, c.condition), " AND ", always)
}

func (c *compiler) condition(e *query.Expr) string {
	first := len(c.args)
	condition := c.textCondition(e)
	if e.Field == query.WorkerID && !c.dialect.CastsBytes {
		for i, text := range c.args[first:] {
			c.args[first+i] = []byte(text.(string))
		}
	}
	return condition
}

func (c *compiler) textCondition(e *query.Expr) string {
	switch {
	case e.And != nil:
		return c.all(e.And)
	case e.Or != nil:
		return joined(slice.Map(e.Or, c.condition), " OR ", never)
	case e.Field == query.TaskID && c.subject == query.Tasks:
		return c.taskID(e)
	case e.Field.IsNumber():
		operands := slice.Map(e.Numbers, func(number int64) string { return c.bind(number) })
		return c.compare(c.column(e.Field), e.Op, operands, "0")
	case isMatch(e):
		return c.match(e)
	case slices.ContainsFunc(e.Values, func(value string) bool { return !storable(value) }):
		if e.Op == query.OpNotEqual {
			return always
		}
		return never
	case e.Op == query.OpLike || e.Op == query.OpStartsWith:
		return c.pattern(e)
	}
	return c.compare(c.column(e.Field), e.Op, c.bindAll(e.Values), "''")
}

func isMatch(e *query.Expr) bool { return e.Op == query.OpEqual || e.Op == query.OpIn }

func (c *compiler) compare(column string, op query.Op, operands []string, unset string) string {
	switch {
	case op == query.OpEqual || op == query.OpIn:
		return in(column, operands)
	case op == query.OpIsNull:
		return column + " = " + unset
	case op == query.OpIsNotNull:
		return column + " <> " + unset
	case op == query.OpBetween && len(operands) == 2:
		return "(" + column + " BETWEEN " + operands[0] + " AND " + operands[1] + ")"
	case (op == query.OpNotEqual || op == query.OpLess || op == query.OpGreater) && len(operands) == 1:
		return column + " " + string(op) + " " + operands[0]
	}
	c.err = fault.Invalid("query: %s does not take %d values here", op, len(operands))
	return never
}

// match spells an equality so that the field's index can serve it.
func (c *compiler) match(e *query.Expr) string {
	column := c.column(e.Field)
	switch {
	case e.Field == query.WorkflowID && c.subject == query.Tasks:
		return "t.run IN (SELECT o.key FROM runs o WHERE " + c.runIDs("o", e.Values) + ")"
	case e.Field == query.WorkflowID:
		return c.runIDs("r", e.Values)
	case e.Field == query.Status && c.subject == query.Tasks:
		return taskStatusIn(e.Values)
	case slices.Contains(e.Values, ""):
	case e.Field == query.CorrelationID:
		return c.longText(column, e.Values)
	case e.Field == query.ParentWorkflowID:
		return "(" + column + " <> '' AND " + c.among(column, e.Values) + ")"
	}
	return c.among(column, e.Values)
}

// longText compares a column of which only the start is indexed.
func (p *parameters) longText(column string, texts []string) string {
	operands := p.bindAll(texts)
	starts := slice.Map(operands, func(operand string) string { return "substr(" + operand + ", 1, 200)" })
	return "(" + column + " <> '' AND " + in("substr("+column+", 1, 200)", starts) + " AND " + in(column, operands) + ")"
}

func (c *compiler) runIDs(table string, ids []string) string {
	var keys, aliases, terms []string
	for _, id := range ids {
		if key, spelled := state.KeyIn(id); spelled {
			keys = append(keys, c.bind(int64(key)))
		} else {
			aliases = append(aliases, id)
		}
	}
	if keys != nil {
		terms = append(terms, "("+in(table+".key", keys)+" AND "+c.among(table+".id", ids)+")")
	}
	if aliases != nil {
		terms = append(terms, "("+table+".aliased = 1 AND "+c.among(table+".id", aliases)+")")
	}
	return joined(terms, " OR ", never)
}

func (c *compiler) taskID(e *query.Expr) string {
	var terms []string
	for _, id := range e.Values {
		if a, ok := state.AddressIn(id); ok {
			terms = append(terms, "(t.run = "+c.bind(int64(a.Run))+" AND t.n = "+c.bind(int64(a.N))+")")
		}
	}
	switch e.Op {
	case query.OpEqual, query.OpIn, query.OpIsNull:
		return joined(terms, " OR ", never)
	case query.OpNotEqual, query.OpIsNotNull:
		return "NOT " + joined(terms, " OR ", "("+never+")")
	}
	c.err = fault.Invalid("query: taskId can be compared only with =, != or IN, and without a wildcard")
	return never
}

func (c *compiler) pattern(e *query.Expr) string {
	text := strings.Join(e.Values, "")
	parts := []string{text, ""}
	if e.Op == query.OpLike {
		parts = strings.Split(text, "*")
	}
	column, start := c.column(e.Field), []rune(parts[0])
	for i, part := range parts {
		parts[i] = c.dialect.Literal(part)
	}
	condition := column + " " + c.dialect.Match + " " + c.bind(strings.Join(parts, c.dialect.Any))
	if e.Field != query.CorrelationID || len(start) == 0 {
		return condition
	}
	// A fixed start narrows the match to a range of the index.
	const highest = "\U0010FFFF"
	low := string(start[:min(len(start), 100)])
	return "(" + column + " <> '' AND substr(" + column + ", 1, 200) BETWEEN " + c.bind(low) +
		" AND " + c.bind(low+strings.Repeat(highest, 200)) + " AND " + condition + ")"
}
