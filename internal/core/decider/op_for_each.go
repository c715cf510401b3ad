package decider

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxSetting = 10_000_000
	// DefaultConcurrency is how many batches are open at once.
	DefaultConcurrency = 1000
)

// forEach runs its body once for each batch of its items, and makes batches only as there is room for them.
type forEach struct{ ordinary }

func (forEach) open(d *Decision, t *state.Task, _ *plan.Node) {
	each, err := eachSettings(d.Open(t.Input), d.Limits.ForkWidth)
	if err != nil {
		d.fail(t, model.TaskFailed, err.Error())
		return
	}
	t.Each = each
	d.running(t)
	d.agenda.add(t)
}

func eachSettings(input any, width int) (each state.EachState, err error) {
	setting := func(key string, least, initial int) int {
		value := jsonv.Get(input, key)
		number, isNumber := jsonv.AsInt(value)
		if jsonv.IsNull(value) {
			return initial
		} else if !isNumber || number < int64(least) {
			err = fmt.Errorf("the input '%s' must be a number from %d, not %.50s", key, least, expr.Text(value))
		}
		return int(min(number, maxSetting))
	}
	each = state.EachState{
		Size: setting("batchSize", 1, 0), Limit: setting("maxConcurrency", 1, DefaultConcurrency),
		Tolerated: setting("toleratedFailures", 0, 0), FailFast: text(input, "failFast") == "true",
	}
	items, isList := jsonv.AsList(jsonv.Get(input, "items"))
	switch {
	case err != nil:
	case !isList && !jsonv.IsNull(jsonv.Get(input, "items")):
		err = fmt.Errorf("the input 'items' must be a list, not %.50s", expr.Text(jsonv.Get(input, "items")))
	case len(items) > width:
		err = fmt.Errorf("the input 'items' lists %d items, and the limit is %d (--max-fork-width)", len(items), width)
	default:
		size := max(each.Size, 1)
		each.Total = (len(items) + size - 1) / size
	}
	return each, err
}

func (f forEach) act(d *Decision, t *state.Task, node *plan.Node) {
	each := &t.Each
	if each.Limit == 0 { // its input was refused, and a retry may bring a better one
		t.Input = d.payloads.encode(f.input(d, t, node), "the input of task "+t.Name())
		f.open(d, t, node)
		return
	}
	doomed := each.FailFast && each.Failed > each.Tolerated
	if !doomed && each.Deferred > 0 {
		d.releaseBatches(t, each.Limit)
	}
	mayStart := !doomed && !t.Loop.Terminated && each.Deferred == 0 // retried batches go first
	for begun := 0; mayStart && each.Started < each.Total && each.Running() < each.Limit; begun++ {
		if d.budget.chunkEnds(begun) {
			d.agenda.add(t)
			return
		}
		each.Started++
		if d.start(node.Branches[0], unitPosition(t, each.Started)) == nil {
			each.Succeeded++ // every task of the body is skipped
		}
	}
	switch {
	case !doomed && (each.Succeeded+each.Failed < each.Total || t.Loop.Terminated):
	case each.Failed <= each.Tolerated:
		d.succeed(t, nil)
	default:
		d.fail(t, model.TaskFailed, fmt.Sprintf("%d of %d batches failed%s", each.Failed, each.Total, d.boundaries.firstFailure(t)))
	}
}

// releaseBatches opens the attempts that a retry has deferred, a whole batch at a time, for as long as there is room.
func (d *Decision) releaseBatches(boundary *state.Task, limit int) {
	each := &boundary.Each
	if each.Running() >= limit {
		return
	}
	batch := 0
	for t := range d.attempts.paged(state.Select{After: max(each.Released, boundary.N), Open: true}) {
		if isDeferredBy(boundary, d.attempts.latest(t)) {
			if graph.UnitOf(t) != batch {
				if each.Running() >= limit {
					return
				}
				batch, each.Deferred = graph.UnitOf(t), max(each.Deferred-1, 0)
			}
			d.release(boundary, t)
		}
		each.Released = t.N
	}
	each.Deferred = 0
}

func isDeferredBy(boundary, t *state.Task) bool {
	return t.Deferred && t.Open() && t.Boundary == boundary.N
}

// release opens a deferred attempt. One whose child is resumed has kept its old number, so the rest of its batch does not follow it.
func (d *Decision) release(boundary, t *state.Task) {
	batch := []*state.Task{t}
	if t.Child.Started() {
		batch = d.boundaries.underWay(boundary, graph.UnitOf(t))
	}
	for _, other := range batch {
		switch other = d.attempts.latest(other); {
		case !isDeferredBy(boundary, other) || graph.UnitOf(other) != graph.UnitOf(t):
		case other.Child.Started():
			d.reopening.retryChild(other)
		default:
			other = d.attempts.edit(other)
			other.Deferred = false
			d.upgrades.refresh(other)
			d.open(other, d.node(other), 0)
		}
	}
}

// FindForEach returns the FOR_EACH attempt with a name: the newest, if that has no pass suffixes.
func FindForEach(source graph.Source, name string) (*state.Task, error) {
	for _, selection := range interpretations(name) {
		if t := graph.NewestOf(source, selection); t != nil && t.Type == model.TypeForEach && t.Status != model.TaskSkipped && graph.NodeOf(source, t).Is(kind.Boundary) {
			return t, nil
		}
	}
	return nil, fault.NotFound("the workflow has not reached a FOR_EACH with the reference name %.100q", name)
}

// SetConcurrency changes how many batches of a FOR_EACH run at once. It cancels none.
type SetConcurrency struct {
	Name  string
	Limit int
}

func (s SetConcurrency) apply(d *Decision) error {
	if s.Limit < 1 {
		return fault.Invalid("maxConcurrency must be at least 1, not %d", s.Limit)
	}
	t, err := FindForEach(d, s.Name)
	if err == nil && t.Each.Limit != 0 {
		t = d.attempts.edit(t)
		t.Each.Limit = min(s.Limit, maxSetting)
		if t.UndoRound != 0 && t.UndoRound == d.run.Undo.Round && d.undoing.Active() {
			d.agenda.add(t)
		} else if !d.ended() {
			d.agenda.wake(t)
		}
	}
	return err
}

// batchOutput is a FOR_EACH's output as one of its own batches sees it.
func (e *expressions) batchOutput(each *state.Task, batch int) *jsonv.Object {
	output := graph.EachCounts(each)
	output.Set("loopItem", graph.BatchItem(e.d, each, batch))
	output.Set("loopIndex", number(batch-1))
	return output
}
