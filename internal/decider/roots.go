package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
)

// root is what expressions start from: the workflow, and the newest record of each ref.
type root struct {
	d         *Decision
	from      state.Scope
	assembler *render.Assembler
}

func (r *root) Member(key string) (any, bool) {
	if key == "workflow" {
		return fields[*root]{of: r, table: workflowFields}, true
	}
	view := recordView{assembler: r.assembler}
	for _, pass := range r.from {
		if loop := r.d.record(pass.Loop); loop.Ref == key {
			if view.Task = loop; pass.Batch {
				view.output = r.d.batchOutput(loop, pass.Number)
			}
		}
	}
	if view.Task == nil {
		view.Task = r.d.visible(key, r.from)
	}
	if view.Task == nil {
		return nil, false
	}
	return fields[recordView]{of: view, table: recordFields}, true
}

// visible returns the record that a ref means in a scope, or nil. What is inside a batch is seen only from that batch.
func (d *Decision) visible(ref string, from state.Scope) *state.Task {
	namespace, node := from.Batches(), d.plan().Node(ref)
	if node != nil {
		if slices.Contains(d.run.Skipped, ref) {
			return render.Newest(d, ref)
		} else if node.Namespace() > len(from) {
			return nil
		}
		namespace = from[:node.Namespace()]
	}
	for {
		t := render.NewestUnder(d, ref, namespace)
		if t != nil && slices.Equal(t.Scope.Batches(), namespace) {
			return t
		}
		if node != nil || len(namespace) == 0 { // only a dynamic child may be in any of the enclosing namespaces
			return nil
		}
		namespace = namespace[:len(namespace)-1].Batches()
	}
}

func (r *root) Object() *jsonv.Object {
	keys := []string{"workflow"}
	for _, node := range r.d.plan().Nodes {
		keys = append(keys, node.Ref)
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
	{"correlationId", func(r *root) any { return nullIfEmpty(r.d.run.CorrelationID) }},
	{"parentWorkflowId", func(r *root) any { return nullIfEmpty(r.d.run.ParentID) }},
	{"parentWorkflowTaskId", func(r *root) any {
		if r.d.run.ParentID == "" {
			return nil
		}
		return r.d.run.ParentTask.ID()
	}},
	{"reasonForIncompletion", func(r *root) any { return nullIfEmpty(r.d.run.Reason) }},
}

type recordView struct {
	*state.Task
	assembler *render.Assembler
	// output, if set, stands in for the record's.
	output *jsonv.Object
}

var recordFields = []field[recordView]{
	{"input", func(t recordView) any { return t.assembler.Input(t.Task) }},
	{"output", func(t recordView) any {
		if t.output != nil {
			return t.output
		}
		return t.assembler.Output(t.Task)
	}},
	{"status", func(t recordView) any { return string(t.Status) }},
	{"taskType", func(t recordView) any { return t.Type }},
	{"taskDefName", func(t recordView) any { return t.DefName }},
	{"taskId", func(t recordView) any { return t.ID() }},
	{"referenceTaskName", func(t recordView) any { return t.Name() }},
	{"retryCount", func(t recordView) any { return number(t.RetryCount) }},
	{"iteration", func(t recordView) any { return number(render.Iteration(t.Task)) }},
	{"pollCount", func(t recordView) any { return number(t.PollCount) }},
	{"workerId", func(t recordView) any { return nullIfEmpty(t.WorkerID) }},
	{"correlationId", func(t recordView) any { return nullIfEmpty(t.CorrelationID) }},
	{"workflowInstanceId", func(t recordView) any { return t.RunID }},
	{"scheduledTime", func(t recordView) any { return jsonv.Int(t.ScheduledTime) }},
	{"startTime", func(t recordView) any { return jsonv.Int(t.StartTime) }},
	{"endTime", func(t recordView) any { return jsonv.Int(t.EndTime) }},
	{"callbackAfterSeconds", func(t recordView) any { return jsonv.Int(t.CallbackAfter) }},
	{"reasonForIncompletion", func(t recordView) any { return nullIfEmpty(t.Reason) }},
}

func number(n int) jsonv.Number { return jsonv.Int(int64(n)) }

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
