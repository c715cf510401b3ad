package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// searchable repeats the condition of the search indexes.
	searchable  = "r.removal < 2"
	runIdentity = "r.key AS run, CAST(0 AS BIGINT) AS n"
	nameIndex   = "runs_by_name"
	// maxNameArms is how many workflow names get arms of their own.
	maxNameArms = 8
	// probeLimit is how many index entries are cheaper to sort than to look for along another index.
	probeLimit = 50000
)

// The indexes that order the runs of one status by a time. Each also holds the name and the other times.
var (
	timeFields  = []query.Field{query.StartTime, query.UpdateTime, query.EndTime}
	timeIndexes = map[query.Field]string{
		query.StartTime: "runs_by_start", query.UpdateTime: "runs_by_update", query.EndTime: "runs_by_end",
	}
)

// SearchRuns implements store.Index.
func (s *Store) SearchRuns(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	list := func(session Session) (*listing, error) { return s.listRuns(session, search.Where, search.Order) }
	return s.runFinder(search, list).find(ctx)
}

func (s *Store) runFinder(search store.Search[state.Run], list func(Session) (*listing, error)) finder[state.Run] {
	return finder[state.Run]{search, s, list, loadHeaders, func(r *state.Run) (state.Key, [2]state.Payload) {
		return r.Key, [2]state.Payload{r.Input, r.Output}
	}}
}

func loadHeaders(session Session, found []state.TaskAddress) ([]*state.Run, error) {
	key := func(a state.TaskAddress) []any { return []any{int64(a.Run)} }
	return loadRows(session, selectRun, found, key, runIn, func(r *state.Run) state.TaskAddress { return state.TaskAddress{Run: r.Key} })
}

func newestFirst(order []query.Order) []query.Order {
	if len(order) == 0 {
		return []query.Order{{Field: query.StartTime, Descending: true}}
	}
	return order
}

// pinpoints reports whether a condition picks runs by an id, and names the index for that if there is just one.
func pinpoints(e *query.Expr) (index string, ok bool) {
	switch {
	case e.Or != nil:
		return "", !slices.ContainsFunc(e.Or, func(term *query.Expr) bool { _, ok := pinpoints(term); return !ok })
	case len(e.Values) == 0 || slices.ContainsFunc(e.Values, func(value string) bool { return value == "" || !storable(value) }):
		return "", false
	case e.Field == query.CorrelationID:
		return "runs_by_correlation", isMatch(e) || e.Op == query.OpStartsWith || e.Op == query.OpLike && e.Values[0][0] != '*'
	case e.Field == query.ParentWorkflowID:
		return "runs_by_parent", isMatch(e)
	}
	return "", e.Field == query.WorkflowID && isMatch(e)
}

func (s *Store) listRuns(session Session, where *query.Expr, order []query.Order) (*listing, error) {
	order = newestFirst(order)
	c := &compiler{dialect: s.dialect}
	l := &listing{identity: runIdentity, order: c.sortKeys(order, "r.key")}
	terms := conjuncts(where)
	pinpointed := func(from string) (*listing, error) {
		// "+ 0" rules out the search indexes.
		arms := []string{from + "r.removal + 0 < 2 AND " + c.all(terms)}
		l.paged, l.counted = union{arms, c.args}, union{arms, c.args}
		return l, c.err
	}
	for _, term := range terms {
		if index, ok := pinpoints(term); ok {
			return pinpointed(s.dialect.from("runs r", index))
		}
	}
	if term, err := rareTag(session, terms); err != nil {
		return nil, err
	} else if term != nil {
		tags, _ := c.tagged(term)
		return pinpointed("runs r WHERE r.key IN (SELECT d.run FROM " + tags + ") AND ")
	}
	ranges := runRanges{dialect: s.dialect, statuses: runStatuses}
	if statuses, confined, rest := confine(terms, query.Status); confined {
		ranges.statuses, terms = known(runStatuses, statuses), rest
	}
	ranges.names, ranges.named, ranges.terms = confine(terms, query.WorkflowType)
	if len(ranges.statuses) == 0 || ranges.named && len(ranges.names) == 0 {
		c.all(ranges.terms)
		return l, c.err
	}
	names, condition := c.bindAll(ranges.names), c.all(ranges.terms)
	if c.err != nil {
		return nil, c.err
	}
	filterIndex, orderIndex, err := ranges.choose(session, order[0].Field)
	l.counted = union{ranges.arms(filterIndex, names, condition), c.args}
	if floor, by := floorOf(terms, query.StartTime), order[0].Field; floor > 0 && (by == query.UpdateTime || by == query.EndTime) {
		ranges.ofEnded = fmt.Sprintf(" AND %s >= %d", runFields[by], floor)
	}
	l.paged = union{ranges.arms(orderIndex, names, condition), c.args}
	return l, err
}

// runRanges is a search of runs, split into what the indexes lead with and the other terms.
type runRanges struct {
	dialect  Dialect
	statuses []model.WorkflowStatus
	names    []string
	named    bool
	terms    []*query.Expr
	// ofEnded is a further bound on ended runs, which follows from the terms: none ends before it starts.
	ofEnded string
}

// arms splits a search by status, and by name where that keeps an index in order.
func (r *runRanges) arms(index string, names []string, condition string) (arms []string) {
	byName := []string{always}
	if len(names) > maxNameArms || len(names) > 0 && index != nameIndex {
		byName = []string{in("r.name", names)}
	} else if len(names) > 0 {
		byName = slice.Map(names, func(name string) string { return "r.name = " + name })
	}
	for _, status := range r.statuses {
		rest := condition
		if status.Terminal() {
			rest += r.ofEnded
		}
		for _, name := range byName {
			arms = append(arms, fmt.Sprintf("%s%s AND r.status = '%s' AND %s AND %s",
				r.dialect.from("runs r", index), searchable, status, name, rest))
		}
	}
	return arms
}

// choose returns the index that narrows the search most, and the one to read a page from.
// Where the database has no statistics, it counts the start of each index's range.
func (r *runRanges) choose(session Session, sortedBy query.Field) (filterIndex, orderIndex string, err error) {
	indexFor := func(field query.Field) string {
		if r.named && field == query.StartTime {
			return nameIndex
		}
		return timeIndexes[field]
	}
	narrowing := slices.DeleteFunc(slices.Clone(timeFields), func(field query.Field) bool {
		return len(bounds(r.terms, field)) == 0 && indexFor(field) != nameIndex
	})
	if len(narrowing) == 0 {
		narrowing = []query.Field{query.StartTime}
	}
	filterIndex = indexFor(narrowing[0])
	orderIndex = cmp.Or(indexFor(sortedBy), filterIndex)
	if !r.dialect.IndexHints || len(narrowing) == 1 && (filterIndex == orderIndex || !r.named && len(r.terms) == 0) {
		return filterIndex, orderIndex, nil
	}
	smallest := int64(probeLimit)
	for _, field := range narrowing {
		c, index := &compiler{dialect: r.dialect}, indexFor(field)
		var names []string
		if index == nameIndex {
			names = c.bindAll(r.names)
		}
		var size int64
		arms := r.arms(index, names, c.all(bounds(r.terms, field)))
		count(session, arms, c.args, int(smallest), &size)
		if err := session.Flush(); err != nil {
			return "", "", err
		}
		if size < smallest {
			smallest, filterIndex, orderIndex = size, index, index
		}
	}
	return filterIndex, orderIndex, nil
}

// ListRuns implements store.Index.
func (s *Store) ListRuns(ctx context.Context, filter store.RunFilter) (refs []store.RunRef, err error) {
	if !storable(filter.Name) || !storable(filter.CorrelationID) || !storable(filter.IdempotencyKey) {
		return nil, nil
	}
	statuses := slices.DeleteFunc(slices.Clone(runStatuses), func(status model.WorkflowStatus) bool {
		return len(filter.Statuses) > 0 && !slices.Contains(filter.Statuses, status)
	})
	if len(statuses) == 0 {
		return nil, nil
	}
	var p parameters
	// A start or a signal waits for a look-up by key, so that must not queue with searches. Its plan is kept,
	// and "+ 0" rules out the search indexes.
	index, mode := nameIndex, Lookup
	terms := []string{"r.removal + 0 = 0", "r.status IN (" + quoted(statuses) + ")"}
	if filter.Name != "" || filter.CorrelationID == "" {
		terms = append(terms, "r.name = "+p.bind(filter.Name))
	}
	if filter.CorrelationID != "" {
		index, terms = "runs_by_correlation", append(terms, p.longText("r.correlation_id", []string{filter.CorrelationID}))
	}
	if filter.IdempotencyKey != "" {
		index, terms = "runs_by_idempotency", append(terms, p.longText("r.idempotency_key", []string{filter.IdempotencyKey}))
	}
	if index == nameIndex {
		mode, terms = TableScan, append(terms, searchable)
	}
	if filter.Before != 0 {
		terms = append(terms, "r.key + 0 < "+p.bind(int64(filter.Before)))
	}
	if filter.TopLevel {
		terms = append(terms, "length(r.parent_id) = 0")
	}
	if filter.Version != nil {
		terms = append(terms, "r.version = "+p.bind(int64(*filter.Version)))
	}
	if filter.StartedFrom != 0 {
		terms = append(terms, "r.start_time >= "+p.bind(filter.StartedFrom))
	}
	if filter.StartedTo != 0 {
		terms = append(terms, "r.start_time <= "+p.bind(filter.StartedTo))
	}
	// "+ 0" keeps the database from walking all runs in key order to find a few.
	sql := "SELECT r.key, r.id FROM " + s.dialect.from("runs r", index) + strings.Join(terms, " AND ") + " ORDER BY r.key + 0 DESC"
	if filter.Limit > 0 {
		sql += limitTo(p.bind(int64(filter.Limit)))
	}
	err = s.query(ctx, mode, sql, collect(&refs, func(row Row) store.RunRef {
		return store.RunRef{Key: firstKey(row), ID: row.Text(1)}
	}), p.args...)
	return refs, err
}
