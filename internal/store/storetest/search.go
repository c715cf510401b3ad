package storetest

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// row is what a search can see of a run or attempt. Times are padded, so that they compare as text.
type row struct {
	id     string
	fields map[query.Field]string
}

func padded(time int64) string {
	if time == 0 {
		return ""
	}
	return fmt.Sprintf("%012d", time)
}

func runRow(r *state.Run) row {
	return row{r.ID, map[query.Field]string{
		query.WorkflowID: r.ID, query.WorkflowType: r.Name, query.Status: string(r.Status), query.Classifier: r.Classifier,
		query.Version:       padded(int64(r.Version)),
		query.CorrelationID: r.CorrelationID, query.ParentWorkflowID: r.ParentID, query.Partition: r.Partition,
		query.StartTime: padded(r.StartTime), query.UpdateTime: padded(r.UpdateTime), query.EndTime: padded(r.EndTime),
	}}
}

func taskRow(t *state.Task) row {
	return row{t.ID(), map[query.Field]string{
		query.WorkflowID: t.RunID, query.WorkflowType: t.Workflow, query.Status: string(t.Status),
		query.TaskID: t.ID(), query.TaskType: t.Type, query.TaskDefName: t.DefName, query.WorkerID: t.WorkerID,
		query.StartTime: padded(t.StartTime), query.UpdateTime: padded(t.UpdateTime), query.EndTime: padded(t.EndTime),
	}}
}

// matches is the meaning of a query, written without SQL.
func (r row) matches(e *query.Expr) bool {
	switch {
	case e == nil:
		return true
	case e.And != nil:
		return !slices.ContainsFunc(e.And, func(term *query.Expr) bool { return !r.matches(term) })
	case e.Or != nil:
		return slices.ContainsFunc(e.Or, r.matches)
	}
	value, operands := r.fields[e.Field], append(mapped(e.Numbers, padded), e.Values...)
	switch e.Op {
	case query.OpEqual, query.OpIn:
		return slices.Contains(operands, value)
	case query.OpNotEqual:
		return value != operands[0]
	case query.OpLess:
		return value < operands[0]
	case query.OpGreater:
		return value > operands[0]
	case query.OpBetween:
		return operands[0] <= value && value <= operands[1]
	case query.OpStartsWith:
		return strings.HasPrefix(value, operands[0])
	case query.OpLike:
		return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(operands[0]), `\*`, ".*") + "$").MatchString(value)
	}
	return (value == "") == (e.Op == query.OpIsNull)
}

// arrange sorts rows that are in the order of their keys.
func arrange(rows []row, order []query.Order) []string {
	if len(order) == 0 || order[len(order)-1].Descending {
		slices.Reverse(rows)
	}
	slices.SortStableFunc(rows, func(a, b row) (result int) {
		for _, by := range order {
			x, y := a.fields[by.Field], b.fields[by.Field]
			if by.Descending {
				x, y = y, x
			}
			result = cmp.Or(result, cmp.Compare(x, y))
		}
		return result
	})
	return mapped(rows, func(r row) string { return r.id })
}

// world is random runs and attempts, and random searches of them.
type world struct {
	*rand.Rand
	runs  []*state.Run
	tasks []*state.Task
}

var awkward = []string{"a", "A", "ab", "a%", "a_", "a[b]", "a?", `a\`, "a*b", "é", "it's"}

func (f *fixture) populate() *world {
	w := &world{Rand: rand.New(rand.NewPCG(5, 6))}
	text := func() string { return pick(w.Rand, "", pick(w.Rand, awkward...)) }
	var changes []*state.Change
	for key := range state.Key(90) {
		change := Start(key+1, make([]state.Work, w.IntN(4))...)
		r := change.After
		r.ID = pick(w.Rand, r.ID, state.DerivedID(r.ID))
		r.Name, r.Status = pick(w.Rand, awkward[:4]...), pick(w.Rand, r.Status.Values()...)
		r.CorrelationID, r.ParentID, r.Classifier = text(), text(), text()
		r.Partition, r.Version = text(), w.IntN(12)
		if r.Partition != "" {
			change.Tags = []state.TagWrite{{Tag: state.Tag{Name: query.Partition.Tag(), Text: r.Partition}}}
		}
		r.StartTime, r.UpdateTime, r.EndTime = 1+w.Int64N(20), 1+w.Int64N(20), w.Int64N(5)
		if r.Status.Terminal() {
			r.UpdateTime, r.EndTime = r.StartTime+w.Int64N(5), r.StartTime+w.Int64N(5)
		}
		r.Removal = pick(w.Rand, state.Present, state.Present, state.Present, state.Archived, state.Deleted)
		for _, write := range change.Tasks {
			t := write.After
			t.RunID, t.Workflow, t.Type, t.DefName = r.ID, r.Name, pick(w.Rand, awkward[:4]...), pick(w.Rand, text(), "a")
			t.WorkerID = text()
			t.Status, t.StartTime, t.UpdateTime, t.EndTime = pick(w.Rand, t.Status.Values()...), w.Int64N(20), w.Int64N(20), w.Int64N(5)
			if r.Removal == state.Present {
				w.tasks = append(w.tasks, t)
			}
		}
		if changes = append(changes, change); r.Removal != state.Deleted {
			w.runs = append(w.runs, r)
		}
	}
	f.apply(changes...)
	return w
}

func (w *world) expr(subject query.Subject, rows []row, depth int) *query.Expr {
	if depth > 0 && w.IntN(3) > 0 {
		terms := []*query.Expr{w.expr(subject, rows, depth-1), w.expr(subject, rows, depth-1)}
		return pick(w.Rand, &query.Expr{And: terms}, &query.Expr{And: terms}, &query.Expr{Or: terms})
	}
	e := &query.Expr{Field: pick(w.Rand, append(fieldsOfRows(subject), query.Status, query.Status, query.WorkflowType)...)}
	ops := []query.Op{query.OpEqual, query.OpIn, query.OpIn, query.OpIn, query.OpNotEqual, query.OpIsNull, query.OpIsNotNull}
	if e.Field != query.TaskID {
		ops = append(ops, query.OpLess, query.OpGreater, query.OpBetween)
		if !e.Field.IsNumber() {
			ops = append(ops, query.OpLike, query.OpStartsWith)
		}
	}
	e.Op = pick(w.Rand, ops...)
	extra := map[query.Op]int{query.OpIn: 3, query.OpBetween: 1, query.OpIsNull: -1, query.OpIsNotNull: -1}
	for range 1 + extra[e.Op] {
		value := cmp.Or(pick(w.Rand, rows...).fields[e.Field], "a")
		switch {
		case e.Field.IsNumber():
			e.Numbers = append(e.Numbers, w.Int64N(20))
		case e.Op == query.OpLike:
			e.Values = append(e.Values, pick(w.Rand, value+"*", "*"+value, "a*", "*"))
		default:
			e.Values = append(e.Values, value)
		}
	}
	return e
}

func (w *world) order(subject query.Subject) (order []query.Order) {
	fields := slices.DeleteFunc(fieldsOfRows(subject), func(field query.Field) bool { return field == query.TaskID })
	for _, i := range w.Perm(len(fields))[:w.IntN(3)] {
		order = append(order, query.Order{Field: fields[i], Descending: w.IntN(2) == 0})
	}
	return order
}

// expectPage runs a search for a random page, at times with a further test, and compares it with the ids wanted.
func expectPage[T any](f *fixture, w *world, search store.Search[T], want []string, id func(*T) string,
	find func(context.Context, store.Search[T]) (store.Page[T], error),
) {
	f.Helper()
	search.Start, search.Size = pick(w.Rand, 0, 0, 3), pick(w.Rand, 0, 5, 5, 500)
	if w.IntN(4) == 0 {
		drop := func(id string) bool { return id[len(id)-1]%2 == 0 }
		want, search.Keep = slices.DeleteFunc(want, drop), func(hit *T) bool { return !drop(id(hit)) }
	}
	page, err := find(f.Context(), search)
	if wanted := want[min(search.Start, len(want)):min(search.Start+search.Size, len(want))]; err != nil ||
		page.Total != len(want) || !slices.Equal(mapped(page.Hits, id), wanted) {
		f.Log(err, page.Total, mapped(page.Hits, id), "want", len(want), wanted)
		same[any](f, "this search went wrong", []any{search.Where, search.Order, search.Start}, nil)
	}
}

func matching(rows []row, where *query.Expr) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !r.matches(where) })
}

func runID(r *state.Run) string { return r.ID }

func orNewest(order []query.Order) []query.Order {
	if order == nil {
		return []query.Order{{Field: query.StartTime, Descending: true}}
	}
	return order
}

func (contract) SearchRuns(f *fixture) {
	w := f.populate()
	rows := mapped(w.runs, runRow)
	for range 250 {
		search := store.Search[state.Run]{Where: w.expr(query.Workflows, rows, 2), Order: w.order(query.Workflows)}
		expectPage(f, w, search, arrange(matching(rows, search.Where), orNewest(search.Order)), runID, f.s.SearchRuns)
	}
}

func (contract) SearchTasks(f *fixture) {
	w := f.populate()
	rows := mapped(w.tasks, taskRow)
	for range 150 {
		search := store.Search[state.Task]{Where: w.expr(query.Tasks, rows, 2), Order: w.order(query.Tasks)}
		hits := matching(rows, search.Where)
		expectPage(f, w, search, arrange(hits, search.Order), (*state.Task).ID,
			func(ctx context.Context, s store.Search[state.Task]) (store.Page[state.Task], error) {
				counted := must(f.s.SearchTasks(ctx, s))(f)
				// Without a count, the store reads its page as it would among a great many matches.
				s.SkipCount = true
				uncounted, err := f.s.SearchTasks(ctx, s)
				same(f, "the page without a count", mapped(uncounted.Hits, (*state.Task).ID), mapped(counted.Hits, (*state.Task).ID))
				return counted, err
			})

		holders := slices.DeleteFunc(mapped(w.runs, runRow), func(run row) bool {
			return !slices.ContainsFunc(hits, func(task row) bool { return task.fields[query.WorkflowID] == run.id })
		})
		byTasks := store.Search[state.Run]{Where: search.Where, Order: w.order(query.Workflows)}
		expectPage(f, w, byTasks, arrange(holders, orNewest(byTasks.Order)), runID, f.s.SearchRunsByTasks)
	}
}

func (contract) SearchCountStop(f *fixture) {
	const stored = store.CountLimit + 50
	var changes []*state.Change
	for key := range state.Key(stored) {
		changes = append(changes, with(Start(key+1), func(c *state.Change) { c.After.UpdateTime = int64(stored - key) }))
	}
	for chunk := range slices.Chunk(changes, 500) {
		f.apply(chunk...)
	}
	check := func(search store.Search[state.Run], total int, keys ...state.Key) {
		f.Helper()
		search.Size = 2
		page := must(f.s.SearchRuns(f.Context(), search))(f)
		same(f, "total and hits", []any{page.Total, mapped(page.Hits, func(r *state.Run) state.Key { return r.Key })}, []any{total, keys})
	}
	named := &query.Expr{Field: query.WorkflowType, Op: query.OpEqual, Values: []string{"order"}}
	check(store.Search[state.Run]{}, store.CountLimit, stored, stored-1)
	check(store.Search[state.Run]{Where: named, Order: []query.Order{{Field: query.UpdateTime, Descending: true}}}, store.CountLimit, 1, 2)
	check(store.Search[state.Run]{Start: store.CountLimit}, store.CountLimit+3, 50, 49)
	check(store.Search[state.Run]{Start: stored - 1}, stored, 1)
	check(store.Search[state.Run]{Keep: func(r *state.Run) bool { return r.Key < 4 }}, 3, 3, 2)
}

// ManyTasks has enough matches for a search to bound its sort.
func (contract) ManyTasks(f *fixture) {
	const runs, width, apart = 110, 100, 60_000
	var changes []*state.Change
	for key := range state.Key(runs) {
		change := Start(key+1, make([]state.Work, width)...)
		r := change.After
		r.Status, r.StartTime, r.EndTime = model.WorkflowCompleted, int64(key+1)*apart, int64(key+1)*apart+width
		for i := range change.Tasks {
			change.Tasks[i].Work, change.Tasks[i].After.StartTime = nil, r.StartTime+int64(i)
		}
		changes = append(changes, change)
	}
	// The two oldest runs have the latest starts: one has ended, and one is open.
	const late = (runs + 5) * apart
	changes[0].After.EndTime, changes[0].Tasks[0].After.StartTime = late, late
	changes[1].After.Status, changes[1].After.EndTime, changes[1].Tasks[1].After.StartTime = model.WorkflowRunning, 0, late-1
	f.apply(changes...)
	for text, want := range map[string]string{
		"": "10000 [{1 1} {2 2} {110 100}]", "workflowType = order AND startTime > 5": "10000 [{1 1} {2 2} {110 100}]",
		fmt.Sprint("startTime > ", runs*apart+97):                      "4 [{1 1} {2 2} {110 100}]",
		fmt.Sprint("startTime BETWEEN ", 7*apart+99, " AND ", 8*apart): "2 [{8 1} {7 100}]",
	} {
		where := must(query.Parse(query.Tasks, text))(f)
		page := must(f.s.SearchTasks(f.Context(), store.Search[state.Task]{Where: where, Order: orNewest(nil), Size: 3}))(f)
		same(f, text, fmt.Sprint(page.Total, mapped(page.Hits, func(t *state.Task) any { return struct{ run, n int }{int(t.Run), t.N} })), want)
	}
}

func (contract) LargestQuery(f *fixture) {
	start := Start(1, Ready("q"))
	f.apply(start)
	list := func(count int, item func(int) string, separator string) string {
		items := make([]string, count)
		for i := range items {
			items[i] = item(i + 1)
		}
		return strings.Join(items, separator)
	}
	for subject, texts := range map[query.Subject][]string{
		query.Workflows: {
			"workflowType IN (order,a,b,c,d,e,f,g) AND startTime IN (" + list(query.MaxValues-8, func(i int) string { return fmt.Sprint(i) }, ",") + ")",
			list(query.MaxComparisons, func(i int) string { return fmt.Sprint("classifier != c", i) }, " AND "),
			"workflowId IN (" + list(query.MaxValues, func(i int) string { return state.RunID(state.Key(i), 7) }, ",") + ")",
		},
		query.Tasks: {
			"taskId IN (" + list(query.MaxValues, func(i int) string { return state.TaskAddress{Run: 1, N: i}.ID() }, ",") + ")",
			"status = " + string(model.TaskScheduled),
		},
	} {
		for _, text := range texts {
			where := must(query.Parse(subject, text))(f)
			find := f.s.SearchRuns
			if subject == query.Tasks {
				find = f.s.SearchRunsByTasks
			}
			page := must(find(f.Context(), store.Search[state.Run]{Where: where, Size: 1}))(f)
			same(f, text[:18], page.Hits, []*state.Run{start.After})
		}
	}
}

// fieldsOfRows leaves out the one that comes from the queues.
func fieldsOfRows(subject query.Subject) []query.Field {
	return slices.DeleteFunc(subject.Fields(), func(field query.Field) bool { return field == query.QueueDomain })
}
