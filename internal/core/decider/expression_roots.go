package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// root is what expressions start from: the workflow, and the newest attempt of each ref.
type root struct {
	d         *Decision
	from      *state.Task
	assembler *graph.Assembler
	// ofData is true if the template is text that another has read.
	ofData bool
}

// atTop stands for a reader that is in no loop and no skill.
var atTop state.Task

func (r *root) Member(key string) (any, bool) {
	if key == "workflow" {
		return fields[*root]{of: r, table: workflowFields}, true
	}
	view := attemptView{Task: r.d.expressions.resolve(key, r.from), assembler: r.assembler}
	// A task may read its own key before its attempt is there to be found.
	if view.keyed = view.Task; r.from.N != 0 && key == r.from.LocalRef() {
		view.keyed = r.from
	}
	switch {
	case view.keyed == nil:
		return nil, false
	case view.Task == nil:
		return jsonv.NewObject("idempotencyKey", render.IdempotencyKey(view.keyed)), true
	}
	for _, pass := range r.from.Scope {
		if pass.Loop == view.N && pass.Batch {
			view.output = r.d.expressions.batchOutput(view.Task, pass.Number)
		}
	}
	return fields[attemptView]{of: view, table: attemptFields}, true
}

// resolve returns the attempt that another one means by a ref, or nil. A skill's refs are private, and shadow the run's.
func (e *expressions) resolve(ref string, from *state.Task) *state.Task {
	if from.Undoes != 0 {
		return e.d.undoing.resolve(ref, from)
	}
	if from.InSkill != 0 {
		own, outside := e.d.skills.planOf(from)
		private := from.RefPrefix() + ref
		if node := own.Node(private); node != nil {
			return e.visible(private, node, from.Scope, outside)
		}
		if own.FirstDynamicFork() != nil {
			if t := e.visible(private, nil, from.Scope, 0); t != nil {
				return t
			}
		}
	}
	if t := e.visible(ref, e.d.plan().Node(ref), from.Scope, 0); t != nil && t.InSkill == 0 {
		return t
	}
	return nil
}

// visible returns the attempt that a ref means in a scope, or nil. What is inside a batch is seen only from that batch.
// node is nil if no plan has the ref. The first passes of the scope are outside that plan.
func (e *expressions) visible(ref string, node *plan.Node, from state.Scope, outside int) *state.Task {
	for _, pass := range slices.Backward(from) {
		if loop := e.d.attempts.get(pass.Loop); loop.Ref == ref {
			return loop
		}
	}
	namespace := from.Batches()
	if node != nil {
		if slices.Contains(e.d.run.Skipped, ref) {
			return graph.NewestUnder(e.d, ref, nil)
		} else if outside+node.Namespace() > len(from) {
			return nil
		}
		namespace = from[:outside+node.Namespace()]
		if node.Namespace() == 0 {
			namespace = namespace.Batches()
		}
	}
	for {
		t := graph.NewestUnder(e.d, ref, namespace)
		if t != nil && slices.Equal(t.Scope.Batches(), namespace) {
			return t
		}
		if node != nil || len(namespace) == 0 { // only a dynamic child or a skill may be in any of the enclosing namespaces
			return nil
		}
		namespace = namespace[:len(namespace)-1].Batches()
	}
}

func (r *root) Object() *jsonv.Object {
	keys := append([]string{"workflow"}, plan.Refs(r.d.plan().Nodes)...)
	if r.from.InSkill != 0 {
		own, _ := r.d.skills.planOf(r.from)
		for _, node := range own.First.Inner() {
			keys = append(keys, node.Ref[len(r.from.RefPrefix()):])
		}
	}
	return gather(r, keys)
}

func gather(lazy jsonv.Lazy, keys []string) *jsonv.Object {
	object := jsonv.NewObjectSize(len(keys))
	for _, key := range keys {
		if value, present := lazy.Member(key); present {
			object.Set(key, value)
		}
	}
	return object
}

// fields is a lazy object whose members are read from a table.
type fields[T any] struct {
	of    T
	table []field[T]
}

type field[T any] struct {
	name string
	read func(T) any
}

func (f fields[T]) Member(key string) (any, bool) {
	for _, field := range f.table {
		if field.name == key {
			return field.read(f.of), true
		}
	}
	return nil, false
}

func (f fields[T]) Object() *jsonv.Object {
	object := jsonv.NewObjectSize(len(f.table))
	for _, field := range f.table {
		object.Set(field.name, field.read(f.of))
	}
	return object
}

var workflowFields = []field[*root]{
	{"input", func(r *root) any { return r.d.Open(r.d.run.Input) }},
	{"output", func(r *root) any { return r.d.Open(r.d.run.Output) }},
	{"variables", func(r *root) any { return r.d.Open(r.d.run.Variables) }},
	{"status", func(r *root) any { return string(r.d.run.Status) }},
	{"workflowId", func(r *root) any { return r.d.run.ID }},
	{"workflowType", func(r *root) any { return r.d.run.Name }},
	{"version", func(r *root) any { return number(r.d.run.Version) }},
	{"schemaVersion", func(r *root) any { return number(r.d.plan().Def.SchemaVersion) }},
	{"correlationId", func(r *root) any { return jsonv.OrNull(r.d.run.CorrelationID) }},
	{"partition", func(r *root) any { return jsonv.OrNull(r.d.run.Partition) }},
	{"parentWorkflowId", func(r *root) any { return jsonv.OrNull(r.d.run.ParentID) }},
	{"parentWorkflowTaskId", func(r *root) any {
		if r.d.run.ParentID == "" {
			return nil
		}
		return r.d.run.ParentAttemptID()
	}},
	{"reasonForIncompletion", func(r *root) any { return jsonv.OrNull(r.d.run.Reason) }},
}

type attemptView struct {
	*state.Task
	assembler *graph.Assembler
	// output, if set, stands in for the attempt's.
	output *jsonv.Object
	// keyed is the attempt whose idempotency key it shows.
	keyed *state.Task
}

var attemptFields = []field[attemptView]{
	{"input", func(t attemptView) any { return t.assembler.Input(t.Task) }},
	{"output", func(t attemptView) any {
		if t.output != nil {
			return t.output
		}
		return t.assembler.Output(t.Task)
	}},
	{"status", func(t attemptView) any { return string(t.Status) }},
	{"taskType", func(t attemptView) any { return t.Type }},
	{"taskDefName", func(t attemptView) any { return t.DefName }},
	{"taskId", func(t attemptView) any { return t.ID() }},
	{"idempotencyKey", func(t attemptView) any { return render.IdempotencyKey(t.keyed) }},
	{"referenceTaskName", func(t attemptView) any { return t.Name() }},
	{"retryCount", func(t attemptView) any { return number(t.RetryCount) }},
	{"iteration", func(t attemptView) any { return number(graph.Iteration(t.Task)) }},
	{"pollCount", func(t attemptView) any { return number(t.PollCount) }},
	{"workerId", func(t attemptView) any { return jsonv.OrNull(t.WorkerID) }},
	{"correlationId", func(t attemptView) any { return jsonv.OrNull(t.CorrelationID) }},
	{"workflowInstanceId", func(t attemptView) any { return t.RunID }},
	{"scheduledTime", func(t attemptView) any { return jsonv.Int(t.ScheduledTime) }},
	{"startTime", func(t attemptView) any { return jsonv.Int(t.StartTime) }},
	{"endTime", func(t attemptView) any { return jsonv.Int(t.EndTime) }},
	{"callbackAfterSeconds", func(t attemptView) any { return jsonv.Int(t.CallbackAfter) }},
	{"reasonForIncompletion", func(t attemptView) any { return jsonv.OrNull(t.Reason) }},
}
