package graph

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const refsPerSelect = 250

func (a *Assembler) loopOutput(loop *state.Task, node *plan.Node) *Assembled {
	pass := func(number int) *jsonv.Object {
		outputs := jsonv.NewObject()
		key := loop.Scope.Within(loop.N, number).Key()
		for chunk := range slices.Chunk(node.Body, refsPerSelect) {
			for _, t := range a.source.Select(state.Select{Refs: chunk, Pass: key, InPass: true}) {
				output, _ := a.builtOutput(t)
				outputs.Set(t.LocalRef(), output)
			}
		}
		return outputs
	}
	quick := func(key string) (any, bool, bool) {
		if key == "iteration" {
			return jsonv.Int(int64(loop.Loop.Pass)), true, true
		}
		if number, err := strconv.Atoi(key); err == nil && number > loop.Loop.Dropped && number <= loop.Loop.Pass {
			return pass(number), true, true
		}
		value, present := jsonv.Member(a.source.Open(loop.Output), key)
		return value, present, true
	}
	return &Assembled{quick: quick, build: func() *jsonv.Object {
		output := a.stored(loop.Output)
		output.Set("iteration", jsonv.Int(int64(loop.Loop.Pass)))
		for number := loop.Loop.Dropped + 1; number <= loop.Loop.Pass; number++ {
			output.Set(strconv.Itoa(number), pass(number))
		}
		return output
	}}
}

func (a *Assembler) joinOutput(join *state.Task, node *plan.Node) *jsonv.Object {
	output := a.stored(join.Output)
	for _, t := range Joined(a.source, join, node) {
		if value, empty := a.builtOutput(t); !empty {
			output.Set(t.LocalRef()+t.Scope.Suffix(), value)
		}
	}
	return output
}

// result returns the output of a unit's last task among its attempts, and false if it has none.
func (a *Assembler) result(attempts []*state.Task) (any, bool) {
	if len(attempts) == 0 {
		return jsonv.NewObject(), false
	}
	output, _ := a.builtOutput(slices.MaxFunc(attempts, func(a, b *state.Task) int { return cmp.Compare(a.N, b.N) }))
	return output, true
}

// UnitResult returns the output of a unit's last task, and false if the unit has not run.
func (a *Assembler) UnitResult(boundary *state.Task, unit *plan.Unit, scope state.Scope) (any, bool) {
	if unit.Tails == nil {
		return a.result(nil)
	}
	return a.result(a.source.Select(state.Select{Refs: tailsOf(boundary, unit), Pass: scope.Key(), InPass: true}))
}

// tailsOf lists the refs whose output may be a unit's. One that ended before an upgrade did so with that version's last task.
func tailsOf(boundary *state.Task, unit *plan.Unit) []string {
	if boundary.Carried == nil {
		return unit.Tails
	}
	refs := slices.Clip(unit.Tails)
	for _, node := range unit.Nodes {
		if slices.Contains(boundary.Carried.Tails, node.Ref) {
			refs = append(refs, node.Ref)
		}
	}
	return refs
}

func (a *Assembler) dagOutput(dag *state.Task, node *plan.Node) *Assembled {
	quick := func(key string) (any, bool, bool) {
		if member := node.Plan.Node(dag.RefPrefix() + key); member != nil && member.Parent == node {
			output, ran := a.UnitResult(dag, node.Units[slices.Index(node.Branches, member)], dag.Scope)
			return output, ran, true
		}
		return nil, false, false
	}
	return &Assembled{quick: quick, build: func() *jsonv.Object {
		output := a.stored(dag.Output)
		for _, unit := range node.Units {
			if result, ran := a.UnitResult(dag, unit, dag.Scope); ran {
				output.Set(unit.First.Ref[len(dag.RefPrefix()):], result)
			}
		}
		return output
	}}
}

// skillOutput is the output of a skill's last task, unless a client has given the attempt one.
func (a *Assembler) skillOutput(skill *state.Task, node *plan.Node) *Assembled {
	return &Assembled{build: func() *jsonv.Object {
		if !skill.Output.Empty() {
			return a.stored(skill.Output)
		}
		result, _ := a.UnitResult(skill, node.Units[0], skill.Scope)
		object, _ := jsonv.AsObject(result)
		return object.Clone()
	}}
}

// BatchItem returns a batch's loopItem.
func BatchItem(source Source, each *state.Task, batch int) any {
	value, _ := jsonv.Member(source.Open(each.Input), "items")
	items, _ := jsonv.AsList(value)
	if size := each.Each.Size; size > 0 {
		return items[(batch-1)*size : min(batch*size, len(items))]
	}
	return items[batch-1]
}

// EachCounts returns the members of a FOR_EACH's output that cost nothing.
func EachCounts(each *state.Task) *jsonv.Object {
	count := func(n int) any { return jsonv.Int(int64(n)) }
	return jsonv.NewObject("total", count(each.Each.Total), "succeeded", count(each.Each.Succeeded), "failed", count(each.Each.Failed))
}

func (a *Assembler) eachOutput(each *state.Task, node *plan.Node) *Assembled {
	quick := func(key string) (any, bool, bool) {
		if key == "failures" {
			return failures(Unfinished(a.source, each)), true, true
		}
		value, present := EachCounts(each).Get(key)
		return value, present, present || key != "results" && each.Output.Empty()
	}
	return &Assembled{quick: quick, build: func() *jsonv.Object {
		output, others := a.stored(each.Output).SetAll(EachCounts(each)), Unfinished(a.source, each)
		tails := make([][]*state.Task, each.Each.Started)
		if refs := tailsOf(each, node.Units[0]); refs != nil {
			for _, t := range a.source.Select(state.Select{Refs: refs, Pass: each.Pass, Under: true}) {
				if t.Boundary == each.N && UnitOf(t) <= len(tails) { // a batch may have started since each was read
					tails[UnitOf(t)-1] = append(tails[UnitOf(t)-1], t)
				}
			}
		}
		results := make([]any, each.Each.Total)
		for i, attempts := range tails {
			if others[i+1] == nil {
				results[i], _ = a.result(attempts)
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
