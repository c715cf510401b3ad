package sqlstore

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/query"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	ofPresentRun = "(SELECT p.removal FROM runs p WHERE p.key = t.run) = 0"
	// troubled repeats the condition of tasks_troubled. Completed records, the great majority, are in no index by status.
	troubled = "t.ending <> '' AND t.ending <> 'COMPLETED'"
)

// SearchTasks implements store.Finder.
func (s *Store) SearchTasks(ctx context.Context, search store.Search[state.Task]) (store.Page[state.Task], error) {
	list := func(Session) (*listing, error) {
		c := &compiler{dialect: s.dialect, subject: query.Tasks}
		arms, ties := c.taskArms(search.Where)
		for i := range arms {
			arms[i] += " AND " + ofPresentRun
		}
		order := c.sortKeys(search.Order, ties...)
		return &listing{arms: arms, countArms: arms, args: c.args, identity: "t.run AS run, t.n AS n", order: order}, c.err
	}
	return finder[state.Task]{search, s.db, list, loadTasks}.find(ctx)
}

// SearchRunsByTasks implements store.Finder.
func (s *Store) SearchRunsByTasks(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	list := func(Session) (*listing, error) {
		c := &compiler{dialect: s.dialect, subject: query.Tasks}
		condition := c.all(conjuncts(search.Where))
		arms := []string{"runs r WHERE r.removal = 0 AND r.key IN (SELECT t.run FROM tasks t WHERE " + condition + ")"}
		c.subject = query.Workflows
		order := c.sortKeys(newestFirst(search.Order), "r.key")
		return &listing{arms: arms, countArms: arms, args: c.args, identity: runIdentity, order: order}, c.err
	}
	return finder[state.Run]{search, s.db, list, loadRuns}.find(ctx)
}

func loadTasks(session Session, found []state.TaskAddress) ([]*state.Task, error) {
	addresses := make([][]any, len(found))
	for i, a := range found {
		addresses[i] = addressValues(a)
	}
	var tasks []*state.Task
	session.Each(selectTask, scanTasks(&tasks), addresses)
	if err := session.Flush(); err != nil {
		return nil, err
	}
	loadPayloads(session, nil, tasks)
	return arranged(tasks, found, (*state.Task).Address), session.Flush()
}

// taskArms splits a search of records by status where the statuses have an index.
// It also returns the expressions by which those indexes order the records.
func (c *compiler) taskArms(where *query.Expr) (arms, ties []string) {
	terms := conjuncts(where)
	names, confined, rest := confine(terms, query.Status)
	byID := slices.ContainsFunc(terms, func(e *query.Expr) bool {
		return isMatch(e) && (e.Field == query.TaskID || e.Field == query.WorkflowID)
	})
	if !confined || byID || slices.Contains(names, string(model.TaskCompleted)) {
		return []string{"tasks t WHERE " + c.all(terms)}, []string{"t.run", "t.n"}
	}
	condition := c.all(rest)
	for _, status := range known(taskStatuses, names) {
		index := "tasks_open"
		if status.Terminal() {
			index = "tasks_troubled"
		}
		arms = append(arms, c.dialect.from("tasks t", index)+taskStatusIs(status)+" AND "+condition)
	}
	return arms, []string{"t.run + 0", "t.n + 0"}
}

func taskStatusIs(status model.TaskStatus) string {
	switch {
	case status == model.TaskCompleted:
		return "t.status = 'COMPLETED'"
	case status.Terminal():
		return "(" + troubled + " AND t.ending = '" + string(status) + "')"
	}
	return "(t.ending = '' AND t.status = '" + string(status) + "')"
}

func taskStatusIn(names []string) string {
	var terms []string
	for _, status := range known(taskStatuses, names) {
		terms = append(terms, taskStatusIs(status))
	}
	return joined(terms, " OR ", never)
}
