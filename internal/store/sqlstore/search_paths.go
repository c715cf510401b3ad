package sqlstore

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// troubled repeats the condition of tasks_troubled. Completed attempts, the great majority, are in no index by status.
const troubled = "t.ending <> '' AND t.ending <> 'COMPLETED'"

// taskTimeIndexes hold the attempts whose time is set. The update time has none, since every heartbeat changes it.
var taskTimeIndexes = map[query.Field]string{query.StartTime: "tasks_by_start", query.EndTime: "tasks_by_end"}

// accessPath is one way to reach the attempts that a search may match.
type accessPath struct {
	// ranges returns FROM and WHERE clauses that share no row.
	ranges func(c *compiler) []string
	// rest is what the ranges do not check.
	rest []*query.Expr
	// ties are the expressions by which each range has its attempts in order, or nil if it has not.
	ties []string
	// refined, if set, reaches fewer attempts from the same runs. It has no bound on its cost, and so is not probed.
	refined *accessPath
}

var byAddress = []string{"t.run", "t.n"}

// run spells an attempt's run as the path's index does, so that counting reads no row.
func (w accessPath) run() string {
	if w.ties == nil {
		return "t.run"
	}
	return w.ties[0]
}

func scanning(terms []*query.Expr) accessPath {
	return accessPath{rest: terms, ties: byAddress, ranges: func(*compiler) []string { return []string{"tasks t WHERE " + always} }}
}

// byPrimaryKey is scanning for a join. SQLite has this name for the key's index.
func byPrimaryKey(terms []*query.Expr) accessPath {
	return accessPath{rest: terms, ties: byAddress, ranges: func(c *compiler) []string {
		return []string{c.dialect.from("tasks t", "sqlite_autoindex_tasks_1") + always}
	}}
}

// pathsTo lists the indexed paths to the attempts that meet the terms.
func pathsTo(terms []*query.Expr) (paths []accessPath) {
	if slices.ContainsFunc(terms, func(e *query.Expr) bool {
		return isMatch(e) && (e.Field == query.TaskID || e.Field == query.WorkflowID)
	}) {
		return nil // the primary key serves these
	}
	if names, confined, rest := confine(terms, query.Status); confined && !slices.Contains(names, string(model.TaskCompleted)) {
		paths = append(paths, byStatus(known(taskStatuses, names), rest))
	}
	for _, field := range []query.Field{query.TaskType, query.TaskDefName} {
		if names, confined, rest := confine(terms, field); confined && len(names) <= maxNameArms {
			paths = append(paths, byTaskName(field, names, rest))
		}
	}
	if _, confined, _ := confine(terms, query.WorkflowType); confined {
		path := throughRuns(byPrimaryKey(terms))
		if len(paths) > 0 {
			path.refined = new(throughRuns(paths[0]))
		}
		paths = append(paths, path)
	}
	for _, field := range []query.Field{query.EndTime, query.StartTime} {
		if floorOf(terms, field) > 0 { // or a time that is not set would match
			paths = append(paths, byTime(field, terms))
		}
	}
	return paths
}

func byStatus(statuses []model.TaskStatus, rest []*query.Expr) accessPath {
	return accessPath{rest: rest, ties: []string{"t.run + 0", "t.n + 0"}, ranges: func(c *compiler) (ranges []string) {
		for _, status := range statuses {
			index := "tasks_open"
			if status.Terminal() {
				index = "tasks_troubled"
			}
			ranges = append(ranges, c.dialect.from("tasks t", index)+taskStatusIs(status))
		}
		return ranges
	}}
}

// byTaskName relies on a worker's task having its name as its type, so that only the others need tasks_by_name.
func byTaskName(field query.Field, names []string, rest []*query.Expr) accessPath {
	return accessPath{rest: rest, ties: byAddress, ranges: func(c *compiler) (ranges []string) {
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
	}}
}

// throughRuns finds runs by their workflow's name, and the attempts of each along a path that is in the order of runs.
func throughRuns(within accessPath) accessPath {
	names, _, rest := confine(within.rest, query.WorkflowType)
	return accessPath{rest: rest, ranges: func(c *compiler) []string {
		// SQLite takes CROSS JOIN as the order of the loops.
		runs := strings.TrimSuffix(c.dialect.from("runs r", nameIndex), "WHERE ") + "CROSS JOIN "
		ranges, named := within.ranges(c), c.among("r.name", names)
		// SQLite seeks in an index on an expression only with another expression, since a column brings its type.
		key := strings.Replace(within.run(), "t.run", "r.key", 1)
		for i := range ranges {
			ranges[i] = runs + ranges[i] + " AND " + within.run() + " = " + key + " AND " + searchable + " AND " + named
		}
		return ranges
	}}
}

// byTime finds the attempts whose start or end is set.
func byTime(field query.Field, terms []*query.Expr) accessPath {
	limits := bounds(terms, field)
	rest := slices.DeleteFunc(slices.Clone(terms), func(e *query.Expr) bool { return slices.Contains(limits, e) })
	return accessPath{rest: rest, ranges: func(c *compiler) []string {
		// SQLite seeks by the first bound that it finds, so the index's own condition comes last.
		return []string{c.dialect.from("tasks t", taskTimeIndexes[field]) + c.all(limits) + " AND " + taskFields[field] + " > 0"}
	}}
}

// narrowest counts the start of each path, and returns the one that holds the fewest attempts.
// If all hold many it returns the last, since that begins within any range of time.
func (d Dialect) narrowest(session Session, paths []accessPath) (best accessPath, err error) {
	best, smallest := paths[len(paths)-1], int64(probeLimit)
	if len(paths) == 1 {
		return best, nil
	}
	for _, w := range paths {
		c, size := &compiler{dialect: d, subject: query.Tasks}, int64(0)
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
	// Without hints, the planner may test every attempt of that index against every run.
	if best.refined != nil && d.IndexHints && smallest < probeLimit {
		return *best.refined, nil
	}
	return best, nil
}
