package sqlstore

import (
	"context"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/query"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const ofPresentRun = "(SELECT p.removal FROM runs p WHERE p.key = t.run) = 0"

// SearchTasks implements store.Finder.
func (s *Store) SearchTasks(ctx context.Context, search store.Search[state.Task]) (store.Page[state.Task], error) {
	list := func(session Session) (*listing, error) {
		l, err := s.listTasks(session, conjuncts(search.Where), search.Order)
		if err != nil || search.Keep != nil || len(search.Order) == 0 {
			return l, err
		}
		return l, s.shortenSort(session, l, search)
	}
	return finder[state.Task]{search, s.db, list, loadTasks}.find(ctx)
}

// listTasks counts along the narrowest way, and reads pages along one that has the records in order.
func (s *Store) listTasks(session Session, terms []*query.Expr, order []query.Order) (l *listing, err error) {
	counted, paged := scanning(terms), scanning(terms)
	if ways := waysTo(terms); ways != nil {
		if counted, err = s.dialect.narrowest(session, ways); err != nil {
			return nil, err
		}
		if counted.ties != nil {
			paged = counted
		} else if ways[0].ties != nil {
			paged = ways[0]
		}
	}
	l = &listing{identity: "t.run AS run, t.n AS n"}
	l.counted, _ = s.along(counted)
	c := &compiler{dialect: s.dialect, subject: query.Tasks}
	l.order = c.sortKeys(order, paged.ties...)
	if l.paged, err = s.along(paged); c.err != nil {
		return nil, c.err
	}
	return l, err
}

func (s *Store) along(w way) (union, error) {
	c := &compiler{dialect: s.dialect, subject: query.Tasks}
	arms, condition := w.ranges(c), c.all(w.rest)
	for i := range arms {
		arms[i] += " AND " + condition + " AND " + ofPresentRun
	}
	return union{arms, c.args}, c.err
}

// shortenSort spares a search for the latest starts or ends from sorting all its matches. Any full page of them bounds
// the times on the true page, and one from the newest runs bounds them closely.
func (s *Store) shortenSort(session Session, l *listing, search store.Search[state.Task]) error {
	by, reach := search.Order[0], search.Start+search.Size
	if !by.Descending || by.Field != query.StartTime && by.Field != query.EndTime || reach < 1 || reach > store.CountLimit || len(l.paged.arms) == 0 {
		return nil
	}
	var total int64
	count(session, l.counted.arms, l.counted.args, store.CountLimit, &total)
	if err := session.Flush(); err != nil || total < store.CountLimit {
		return err
	}
	terms := conjuncts(search.Where)
	since := func(time int64) []*query.Expr {
		return append(slices.Clip(terms), &query.Expr{Field: by.Field, Op: query.OpGreater, Numbers: []int64{time}})
	}
	newest, err := s.listTasks(session, since(0), nil)
	if err != nil {
		return err
	}
	var sample []state.TaskAddress
	newest.page(session, 0, reach, &sample)
	if err := session.Flush(); err != nil || len(sample) < reach {
		return err
	}
	earliest, addresses := int64(math.MaxInt64), make([][]any, reach)
	for i, a := range sample {
		addresses[i] = addressValues(a)
	}
	session.Each("SELECT "+taskFields[by.Field]+" FROM tasks t WHERE run = $1 AND n = $2", func(row Row) error {
		earliest = min(earliest, row.Int64(0))
		return nil
	}, addresses)
	if err := session.Flush(); err != nil {
		return err
	}
	if recent, narrows := throughRuns(since(earliest - 1)); narrows {
		l.paged, err = s.along(recent)
	}
	return err
}

// SearchRunsByTasks implements store.Finder.
func (s *Store) SearchRunsByTasks(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	list := func(Session) (*listing, error) {
		c := &compiler{dialect: s.dialect, subject: query.Tasks}
		condition := c.all(conjuncts(search.Where))
		arms := []string{"runs r WHERE r.removal = 0 AND r.key IN (SELECT t.run FROM tasks t WHERE " + condition + ")"}
		c.subject = query.Workflows
		order := c.sortKeys(newestFirst(search.Order), "r.key")
		return &listing{paged: union{arms, c.args}, counted: union{arms, c.args}, identity: runIdentity, order: order}, c.err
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
