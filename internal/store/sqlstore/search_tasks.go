package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// SearchTasks implements store.Index.
func (s *Store) SearchTasks(ctx context.Context, search store.Search[state.Task]) (store.Page[state.Task], error) {
	terms := conjuncts(search.Where)
	list := func(session Session) (*listing, error) {
		l, err := s.listTasks(session, terms, search.Order)
		if err == nil && len(search.Order) > 0 {
			l.shorten = func(reach int) error { return s.shortenSort(session, l, terms, search.Order, reach) }
		}
		return l, err
	}
	return finder[state.Task]{search, s, list, loadTasks, func(t *state.Task) (state.Key, [2]state.Payload) {
		return t.Run, [2]state.Payload{t.Input, t.Output}
	}}.find(ctx)
}

// listTasks counts along the narrowest path, and reads pages along one that has the attempts in order.
func (s *Store) listTasks(session Session, terms []*query.Expr, order []query.Order) (l *listing, err error) {
	counted, paged := scanning(terms), scanning(terms)
	if paths := pathsTo(terms); paths != nil {
		if counted, err = s.dialect.narrowest(session, paths); err != nil {
			return nil, err
		}
		// Sorting a range that lies in the past beats walking back to it.
		if counted.ties != nil || hasCeiling(terms) {
			paged = counted
		} else if paths[0].ties != nil {
			paged = paths[0]
		}
	}
	l = &listing{identity: "t.run AS run, t.n AS n"}
	l.counted, _ = s.along(counted)
	c := &compiler{dialect: s.dialect, subject: query.Tasks}
	if paged.ties == nil {
		paged.ties = byAddress
	}
	l.order = c.sortKeys(order, paged.ties...)
	if l.paged, err = s.along(paged); c.err != nil {
		return nil, c.err
	}
	return l, err
}

func hasCeiling(terms []*query.Expr) bool {
	return slices.ContainsFunc(terms, func(e *query.Expr) bool { return e.Field.IsTime() && e.Op != query.OpGreater })
}

func (s *Store) along(w accessPath) (union, error) {
	c := &compiler{dialect: s.dialect, subject: query.Tasks}
	arms, condition := w.ranges(c), c.all(w.rest)
	// Few runs are archived or half deleted, so their index is far cheaper to look in than the table.
	present := "NOT EXISTS (SELECT 1 FROM " + s.dialect.from("runs p", "runs_removed") + "p.removal > 0 AND p.key = " + w.run() + ")"
	for i := range arms {
		arms[i] += " AND " + condition + " AND " + present
	}
	return union{arms, c.args}, c.err
}

// shortenSort spares a search by start or end from sorting all its matches, if the page lies within the first
// probeLimit attempts of that time's index.
func (s *Store) shortenSort(session Session, l *listing, terms []*query.Expr, order []query.Order, reach int) error {
	by := order[0]
	// A time that is not set is in no index, and would come first in a rising order.
	if taskTimeIndexes[by.Field] == "" || !by.Descending && floorOf(terms, by.Field) == 0 {
		return nil
	}
	c, column := &compiler{dialect: s.dialect, subject: query.Tasks}, taskFields[by.Field]
	direction, within := "", query.OpLess
	if by.Descending {
		direction, within = " DESC", query.OpGreater
	}
	var edge, found int64
	index := byTime(by.Field, terms).ranges(c)[0]
	session.Query(fmt.Sprintf("SELECT %s FROM %s ORDER BY %[1]s%[3]s LIMIT 1 OFFSET %d", column, index, direction, probeLimit), Into(&edge), c.args...)
	if err := session.Flush(); err != nil {
		return err
	}
	if edge != 0 {
		terms = append([]*query.Expr{{Field: by.Field, Op: within, Numbers: []int64{edge}}}, terms...)
	}
	head, err := s.along(byTime(by.Field, terms))
	if err != nil {
		return err
	}
	count(session, head.arms, head.args, reach, &found)
	if err := session.Flush(); err != nil || found < int64(reach) {
		return err
	}
	l.paged, l.order = head, c.sortKeys(order, byAddress...)
	return nil
}

// SearchRunsByTasks implements store.Index.
func (s *Store) SearchRunsByTasks(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	list := func(Session) (*listing, error) {
		c := &compiler{dialect: s.dialect, subject: query.Tasks}
		condition := c.all(conjuncts(search.Where))
		arms := []string{"runs r WHERE r.removal = 0 AND r.key IN (SELECT t.run FROM tasks t WHERE " + condition + ")"}
		c.subject = query.Workflows
		order := c.sortKeys(newestFirst(search.Order), "r.key")
		return &listing{paged: union{arms, c.args}, counted: union{arms, c.args}, identity: runIdentity, order: order}, c.err
	}
	return s.runFinder(search, list).find(ctx)
}

func loadTasks(session Session, found []state.TaskAddress) ([]*state.Task, error) {
	return loadRows(session, selectTask, found, addressValues, taskIn, (*state.Task).Address)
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
	return joined(slice.Map(known(taskStatuses, names), taskStatusIs), " OR ", never)
}
