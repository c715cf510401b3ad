package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// UnitOf returns the batch or member of its keeper that a record is in, from 1.
func UnitOf(t *state.Task) int {
	for _, pass := range t.Scope {
		if pass.Loop == t.Boundary {
			return pass.Number
		}
	}
	return t.Member
}

// ScopeOf returns the scope of a keeper's unit.
func ScopeOf(keeper *state.Task, unit int) state.Scope {
	if keeper.Type != model.TypeForEach {
		return keeper.Scope
	}
	return append(slices.Clip(keeper.Scope), state.Pass{Loop: keeper.N, Number: unit, Batch: true})
}

// Tally is how a unit stands, by its records.
type Tally struct {
	Unsettled, Deferred bool
	// Stopped is true if it was halted from outside.
	Stopped bool
	// Failure is the record that made it fail.
	Failure *state.Task
}

// Add takes one of the unit's records into account.
func (y *Tally) Add(keeper, t *state.Task) {
	y.Unsettled, y.Deferred = y.Unsettled || !t.Settled, y.Deferred || t.Deferred && t.Open()
	if !t.Final() {
		return
	}
	y.Stopped = y.Stopped || t.Halt == state.HaltedFromOutside
	// A permissive failure inside a loop or a dynamic fork is that operator's to answer for.
	direct := t.Halt == state.NotHalted && t.Fork == 0 && len(t.Scope) == len(ScopeOf(keeper, 0))
	if !t.Status.Successful() && (direct || t.Halt == state.HaltedByFailure) {
		if y.Failure == nil || y.Failure.Status == model.TaskCanceled && t.Status != model.TaskCanceled {
			y.Failure = t
		}
	}
}

// Tallies groups records by the units of a keeper.
func Tallies(keeper *state.Task, records ...[]*state.Task) map[int]*Tally {
	tallies := map[int]*Tally{}
	for _, t := range slices.Concat(records...) {
		if t.Boundary != keeper.N || t.Retired && !t.IsSkill() {
			continue
		}
		if tallies[UnitOf(t)] == nil {
			tallies[UnitOf(t)] = new(Tally)
		}
		tallies[UnitOf(t)].Add(keeper, t)
	}
	return tallies
}

// unfinished tallies the units of a keeper that have not simply succeeded, without reading the others.
func unfinished(source Source, keeper *state.Task) map[int]*Tally {
	tallies := Tallies(keeper,
		source.Select(state.Select{After: keeper.N, Statuses: state.Unsuccessful}),
		source.Select(state.Select{After: keeper.N, Open: true}), source.Select(state.Select{After: keeper.N, Pending: true}))
	maps.DeleteFunc(tallies, func(_ int, y *Tally) bool { return *y == Tally{} })
	return tallies
}

// Item returns a batch's loopItem.
func Item(source Source, each *state.Task, batch int) any {
	value, _ := jsonv.Member(source.Open(each.Input), "items")
	items, _ := jsonv.AsList(value)
	if size := each.Each.Size; size > 0 {
		return items[(batch-1)*size : min(batch*size, len(items))]
	}
	return items[batch-1]
}

// result returns the output of a unit's last task among its records, and false if it has none.
func (a *Assembler) result(records []*state.Task) (any, bool) {
	if len(records) == 0 {
		return jsonv.NewObject(), false
	}
	output, _ := a.builtOutput(slices.MaxFunc(records, func(a, b *state.Task) int { return cmp.Compare(a.N, b.N) }))
	return output, true
}

func (a *Assembler) unitResult(unit *plan.Unit, scope state.Scope) (any, bool) {
	if unit.Tails == nil {
		return a.result(nil)
	}
	return a.result(a.source.Select(state.Select{Refs: unit.Tails, Pass: scope.Key(), InPass: true}))
}

func (a *Assembler) dagOutput(dag *state.Task, node *plan.Node) *assembled {
	quick := func(key string) (any, bool, bool) {
		if member := node.Plan.Node(dag.RefPrefix() + key); member != nil && member.Parent == node {
			output, ran := a.unitResult(node.Units[slices.Index(node.Branches, member)], dag.Scope)
			return output, ran, true
		}
		return nil, false, false
	}
	return &assembled{quick: quick, build: func() *jsonv.Object {
		output := a.stored(dag.Output)
		for _, unit := range node.Units {
			if result, ran := a.unitResult(unit, dag.Scope); ran {
				output.Set(unit.First.Ref[len(dag.RefPrefix()):], result)
			}
		}
		return output
	}}
}

// EachCounts returns the members of a FOR_EACH's output that cost nothing.
func EachCounts(each *state.Task) *jsonv.Object {
	count := func(n int) any { return jsonv.Int(int64(n)) }
	return jsonv.NewObject("total", count(each.Each.Total), "succeeded", count(each.Each.Succeeded), "failed", count(each.Each.Failed))
}

func (a *Assembler) eachOutput(each *state.Task, node *plan.Node) *assembled {
	quick := func(key string) (any, bool, bool) {
		if key == "failures" {
			return failures(unfinished(a.source, each)), true, true
		}
		value, present := EachCounts(each).Get(key)
		return value, present, present || key != "results" && each.Output.Empty()
	}
	return &assembled{quick: quick, build: func() *jsonv.Object {
		output, others := a.stored(each.Output), unfinished(a.source, each)
		for key, count := range EachCounts(each).All() {
			output.Set(key, count)
		}
		tails := make([][]*state.Task, each.Each.Started)
		if refs := node.Units[0].Tails; refs != nil {
			for _, t := range a.source.Select(state.Select{Refs: refs, Pass: each.Pass, Under: true}) {
				if t.Boundary == each.N && UnitOf(t) <= len(tails) { // a batch may have started since each was read
					tails[UnitOf(t)-1] = append(tails[UnitOf(t)-1], t)
				}
			}
		}
		results := make([]any, each.Each.Total)
		for i, records := range tails {
			if others[i+1] == nil {
				results[i], _ = a.result(records)
			}
		}
		output.Set("results", results)
		output.Set("failures", failures(others))
		return output
	}}
}

func failures(tallies map[int]*Tally) []any {
	list := []any{}
	for _, batch := range slices.Sorted(maps.Keys(tallies)) {
		if y := tallies[batch]; y.Failure != nil && !y.Unsettled {
			list = append(list, jsonv.NewObject("index", jsonv.Int(int64(batch-1)), "reason", y.Failure.Reason))
		}
	}
	return list
}

// Progress reports on a FOR_EACH, with a page of its started batches that have one of the statuses, or any if there are none.
// Their items and outputs are left to Batch.
func (w *Writer) Progress(each *state.Task, statuses []model.TaskStatus, start, size int) *model.ForEachProgress {
	e, others := each.Each, unfinished(w.source, each)
	progress := &model.ForEachProgress{
		Total: e.Total, Succeeded: e.Succeeded, Failed: e.Failed, MaxConcurrency: e.Limit, Pending: e.Total - e.Started + e.Deferred,
	}
	live := !w.Status(each).Terminal()
	if live {
		progress.Running = e.Running()
		progress.Activity, progress.Retrying = activityOf(w.source, each)
	}
	reasons := map[string]int{}
	for batch := 1; batch <= e.Started; batch++ {
		shown := describeBatch(batch, others[batch], live)
		if shown.Status == model.TaskFailed {
			reasons[shown.Reason]++
		}
		if len(progress.Batches) == size || len(statuses) > 0 && !slices.Contains(statuses, shown.Status) {
			continue
		}
		if start--; start < 0 {
			progress.Batches = append(progress.Batches, shown)
		}
	}
	progress.Errors = byCommonReason(reasons)
	return progress
}

// Batch appends a batch of Progress, with its item and output.
func (w *Writer) Batch(dst []byte, each *state.Task, shown model.Batch) []byte {
	batch, item := shown.Index+1, any(stars)
	if !slices.Contains(each.Masked, "items") {
		item = Item(w.source, each, batch)
	}
	o := object(strconv.AppendInt(append(dst, `{"index":`...), int64(shown.Index), 10)).text("status", string(shown.Status))
	o = w.value(o.key("item"), jsonv.Raw(jsonv.Encode(item)), each.Masked)
	if shown.Status == model.TaskCompleted {
		result, _ := w.assembler.unitResult(NodeOf(w.source, each).Units[0], ScopeOf(each, batch))
		o = w.value(o.key("output"), result, each.Masked)
	}
	return append(o.optional("reason", shown.Reason), '}')
}

func describeBatch(batch int, y *Tally, live bool) model.Batch {
	shown := model.Batch{Index: batch - 1, Status: model.TaskCanceled}
	switch {
	case y == nil:
		shown.Status = model.TaskCompleted
	case y.Unsettled && live:
		shown.Status = model.TaskInProgress
	case y.Failure != nil && !y.Unsettled:
		shown.Status, shown.Reason = model.TaskFailed, y.Failure.Reason
	}
	return shown
}
