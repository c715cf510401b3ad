package sqlstore

import (
	"fmt"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/query"
	"github.com/attacca-engine/attacca/model"
)

const (
	// troubled repeats the condition of tasks_troubled. Completed records, the great majority, are in no index by status.
	troubled = "t.ending <> '' AND t.ending <> 'COMPLETED'"
	// clockSlack is how far a record's times may lie outside its run's, since a claim does not read the run's clock.
	clockSlack = 10_000
)

// way is one path to the records that a search may match.
type way struct {
	// ranges returns FROM and WHERE clauses that share no row.
	ranges func(c *compiler) []string
	// rest is what the ranges do not check.
	rest []*query.Expr
	// ties are the expressions by which each range has its records in order, or nil if it has not.
	ties []string
}

var byAddress = []string{"t.run", "t.n"}

func scanning(terms []*query.Expr) way {
	return way{func(*compiler) []string { return []string{"tasks t WHERE " + always} }, terms, byAddress}
}

// waysTo lists the indexed ways to the records that meet the terms.
func waysTo(terms []*query.Expr) (ways []way) {
	if slices.ContainsFunc(terms, func(e *query.Expr) bool {
		return isMatch(e) && (e.Field == query.TaskID || e.Field == query.WorkflowID)
	}) {
		return nil // the primary key serves these
	}
	if names, confined, rest := confine(terms, query.Status); confined && !slices.Contains(names, string(model.TaskCompleted)) {
		ways = append(ways, byStatus(known(taskStatuses, names), rest))
	}
	for _, field := range []query.Field{query.TaskType, query.TaskDefName} {
		if names, confined, rest := confine(terms, field); confined && len(names) <= maxNameArms {
			ways = append(ways, byTaskName(field, names, rest))
		}
	}
	if runs, narrows := throughRuns(terms); narrows {
		ways = append(ways, runs)
	}
	return ways
}

func byStatus(statuses []model.TaskStatus, rest []*query.Expr) way {
	return way{func(c *compiler) (ranges []string) {
		for _, status := range statuses {
			index := "tasks_open"
			if status.Terminal() {
				index = "tasks_troubled"
			}
			ranges = append(ranges, c.dialect.from("tasks t", index)+taskStatusIs(status))
		}
		return ranges
	}, rest, []string{"t.run + 0", "t.n + 0"}}
}

// byTaskName relies on a worker's task having its name as its type, so that only the others need tasks_by_name.
func byTaskName(field query.Field, names []string, rest []*query.Expr) way {
	return way{func(c *compiler) (ranges []string) {
		for _, name := range c.bindAll(names) {
			typed := c.dialect.from("tasks t", "tasks_by_type") + "t.type IS NOT NULL AND t.type = " + name
			if field == query.TaskType {
				ranges = append(ranges, typed)
				continue
			}
			ranges = append(ranges, typed+" AND t.def_name || '' = "+name,
				c.dialect.from("tasks t", "tasks_by_name")+"t.def_name <> t.type AND t.def_name = "+name)
		}
		return ranges
	}, rest, byAddress}
}

// throughRuns finds records by their workflow's name, and by the time during which their run was open.
func throughRuns(terms []*query.Expr) (w way, narrows bool) {
	names, named, _ := confine(terms, query.WorkflowType)
	from, to := lifetime(terms)
	return way{rest: terms, ranges: func(c *compiler) (ranges []string) {
		ofRun := always
		if named {
			ofRun = c.among("r.name", names)
		}
		if from > 0 {
			ofRun += fmt.Sprintf(" AND r.start_time <= %d", min(to, math.MaxInt64-clockSlack)+clockSlack)
		}
		for _, status := range runStatuses {
			index, condition := timeIndexes[query.StartTime], ofRun
			if from > 0 && status.Terminal() {
				index, condition = timeIndexes[query.EndTime], fmt.Sprintf("%s AND r.end_time >= %d", ofRun, from-clockSlack)
			}
			if named {
				index = nameIndex
			}
			join := "runs r CROSS JOIN tasks t"
			if c.dialect.IndexHints {
				// SQLite takes CROSS JOIN as the order of the loops, and has this name for the primary key.
				join = "runs r INDEXED BY " + index + " CROSS JOIN tasks t INDEXED BY sqlite_autoindex_tasks_1"
			}
			ranges = append(ranges, fmt.Sprintf("%s WHERE t.run = r.key AND %s AND r.status = '%s' AND %s", join, searchable, status, condition))
		}
		return ranges
	}}, named && len(names) > 0 || !named && from > 0
}

// lifetime returns bounds that the terms set to a record's start or end. Its run had started by to, and not ended before from.
func lifetime(terms []*query.Expr) (from, to int64) {
	to = math.MaxInt64
	for _, field := range []query.Field{query.StartTime, query.EndTime} {
		low, high := int64(0), int64(math.MaxInt64)
		for _, e := range terms {
			if e.Field != field || len(e.Numbers) == 0 || e.Op == query.OpNotEqual {
				continue
			}
			if e.Op != query.OpLess {
				low = max(low, slices.Min(e.Numbers))
			}
			if e.Op != query.OpGreater {
				high = min(high, slices.Max(e.Numbers))
			}
		}
		// Without a lower bound, a time that is not set would match.
		if low > 0 {
			from, to = max(from, low), min(to, high)
		}
	}
	return from, to
}

// narrowest counts the start of each way, and returns the one that holds the fewest records.
// If all hold many it returns the last, since the way through runs begins within a range of time.
func (d Dialect) narrowest(session Session, ways []way) (best way, err error) {
	best, smallest := ways[len(ways)-1], int64(probeLimit)
	if len(ways) == 1 {
		return best, nil
	}
	for _, w := range ways {
		c, size := &compiler{dialect: d}, int64(0)
		if ranges := w.ranges(c); len(ranges) > 0 {
			count(session, ranges, c.args, int(smallest), &size)
		}
		if err := session.Flush(); err != nil {
			return best, err
		}
		if size < smallest {
			best, smallest = w, size
		}
	}
	return best, nil
}
