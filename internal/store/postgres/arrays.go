package postgres

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

var (
	parameter = regexp.MustCompile(`\$(\d+)`)
	values    = regexp.MustCompile(`VALUES \([^)]*\)`)

	// arrayForms remembers the rewritten statements, of which there is a fixed number.
	arrayForms sync.Map
)

// overArrays rewrites a statement for one row as one for many, which takes an array for each parameter.
// Whatever the statistics say, its plan must loop over the arrays and look up each row by an index.
func overArrays(sql string, sample []any) string {
	if known, ok := arrayForms.Load(sql); ok {
		return known.(string)
	}
	arrays, names := make([]string, len(sample)), make([]string, len(sample))
	for i, value := range sample {
		arrays[i], names[i] = fmt.Sprintf("$%d::%s[]", i+1, typeOf(value)), fmt.Sprintf("p%d", i+1)
	}
	rows := "unnest(" + strings.Join(arrays, ", ") + ") v(" + strings.Join(names, ", ") + ")"
	form := parameter.ReplaceAllString(strings.Join(strings.Fields(sql), " "), "v.p$1")
	switch verb, _, _ := strings.Cut(sql, " "); verb {
	case "INSERT":
		form = values.ReplaceAllLiteralString(form, "SELECT * FROM "+rows)
	case "SELECT":
		if !strings.Contains(form, " LIMIT ") && !strings.Contains(form, " FOR UPDATE") {
			form += " OFFSET 0" // keeps the planner from flattening it into a join
		}
		form = "SELECT s.* FROM " + rows + " CROSS JOIN LATERAL (" + form + ") s"
	default:
		join := " FROM "
		if verb == "DELETE" {
			join = " USING "
		}
		head, condition, _ := strings.Cut(form, " WHERE ")
		// No hash or merge join can serve ANY.
		form = head + join + rows + " WHERE " + strings.Replace(condition, "= v.p1", "= ANY (ARRAY[v.p1])", 1)
	}
	arrayForms.Store(sql, form)
	return form
}

func typeOf(value any) string {
	switch value.(type) {
	case int64:
		return "bigint"
	case string:
		return "text"
	}
	return "bytea"
}

func columnsOf(rows [][]any) []any {
	columns := make([]any, len(rows[0]))
	for i, value := range rows[0] {
		switch value.(type) {
		case int64:
			columns[i] = column[int64](rows, i)
		case string:
			columns[i] = column[string](rows, i)
		default:
			columns[i] = column[[]byte](rows, i)
		}
	}
	return columns
}

func column[T any](rows [][]any, index int) []T {
	return slice.Map(rows, func(row []any) T { return row[index].(T) })
}
