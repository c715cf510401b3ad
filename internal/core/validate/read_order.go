package validate

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/model"
)

// warnOfOrder checks that a task has run by the time it is read. The reader is nil for the workflow's output.
func (o *outline) warnOfOrder(r *report, at *path, use expr.Use, target, reader *step) {
	switch batches := target.within(model.TypeForEach); {
	case batches != nil && !batches.contains(reader):
		r.add(at, "${%.200s} is always null outside the batches of %.80q; read ${%.80[2]s.output.results}", use.Expression, batches.task.TaskReferenceName)
	case reader == nil || reader.undoes != nil: // it runs at the end
	case target == reader && slices.Contains(use.Names, "idempotencyKey"):
	case target.undoes != nil:
		r.add(at, "${%.200s} is always null, because %.80q only runs to undo a task", use.Expression, use.Root)
	case !mayPrecede(target, reader):
		r.add(at, "${%.200s} is always null, because %.80q can never have run by then", use.Expression, use.Root)
	case len(use.Names) > 1 && use.Names[1] == "status": // a look at how far another branch has come
	default:
		if parallel := o.unordered(target, reader); parallel != nil {
			r.add(at, "${%.200s} may be null, because %.80q need not have run by then: %s", use.Expression, use.Root, remedy(parallel, reader))
		}
	}
}

func remedy(parallel, reader *step) string {
	switch {
	case parallel.task.Type == model.TypeDAG:
		return "name its member in dependsOn"
	case parallel.contains(reader):
		return "it is in another branch of the fork"
	default:
		return "no joinOn waits for it"
	}
}

// unordered returns the fork or DAG that lets reader start before target has ended, or nil.
func (o *outline) unordered(target, reader *step) *step {
	a, b := meet(target, reader)
	if a == b {
		return nil
	}
	parallel := a.parent
	switch {
	case a.branch != b.branch && parallel.kind.Is(kind.Switch):
		return nil
	case a.branch != b.branch:
		loop := reader.within(model.TypeDoWhile)
		if parallel.task.Type == model.TypeForkJoin && parallel.contains(loop) { // it may be waiting for the other branch
			return nil
		}
	case a.index > b.index: // it reads the pass before
		return nil
	default: // a fork alone lets the flow go on before all that it holds has ended
		if parallel = target.within(model.TypeForkJoin); parallel == nil || !a.contains(parallel) {
			return nil
		}
	}
	if o.awaits(reader, target) {
		return nil
	}
	return parallel
}

// maxOrderSteps bounds the searches in one definition. Past it, every read is trusted.
const maxOrderSteps = 2_000_000

// awaits searches back from reader, through all that must have happened before it, for target.
func (o *outline) awaits(reader, target *step) bool {
	type event struct {
		*step
		ended bool
	}
	seen := map[event]bool{}
	queue := []event{{reader, false}}
	after := func(refs []string) {
		for _, ref := range refs {
			queue = append(queue, event{o.byRef[ref], true})
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		o.orderSteps++
		if e.step == target || o.orderSteps > maxOrderSteps {
			return true
		}
		if e.step == nil || seen[e] {
			continue
		}
		seen[e] = true
		if e.previous != nil {
			queue = append(queue, event{e.previous, true})
		} else {
			// A join can name a task of only one case, and is taken to mean whichever case runs.
			queue = append(queue, event{e.parent, e.parent != nil && e.parent.kind.Is(kind.Switch) && !e.parent.contains(reader)})
		}
		after(e.task.DependsOn)
		if e.ended && e.task.Type != model.TypeForkJoin {
			after(e.task.JoinOn)
			for _, last := range e.lasts {
				queue = append(queue, event{last, true})
			}
		}
	}
	return false
}

// mayPrecede reports whether target can have an attempt by the time that reader reads it.
func mayPrecede(target, reader *step) bool {
	if target == reader { // a retry reads the attempt before it
		return true
	}
	if loop := reader.repeatedBy(); loop != nil && loop == target.repeatedBy() {
		return true
	}
	if reader.parent == target && reader.index == 0 && target.kind.Is(kind.Switch) { // the two are created together
		return false
	}
	a, b := meet(target, reader)
	switch {
	case a == b:
		return a == target
	case a.branch == b.branch:
		return a.index < b.index
	}
	return !a.parent.kind.Is(kind.Switch)
}

// meet climbs from two steps to the ones that have the same parent. They are equal if one step contains the other.
func meet(a, b *step) (*step, *step) {
	for a.depth > b.depth {
		a = a.parent
	}
	for b.depth > a.depth {
		b = b.parent
	}
	for a.parent != b.parent {
		a, b = a.parent, b.parent
	}
	return a, b
}
