package render

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Assembler builds the inputs and outputs of records. It remembers them, so it must not outlive a change to the run.
type Assembler struct {
	source   Source
	outputs  map[int]*assembled
	gathered int
	// stream, unless nil, reads the blobs itself.
	stream Stream
}

// NewAssembler reads from source.
func NewAssembler(source Source) *Assembler { return &Assembler{source: source} }

// Assembles reports whether a record's input or output may be built from other records.
func Assembles(t *state.Task) bool {
	return t.Type == model.TypeJoin || t.Type == model.TypeDoWhile || t.Type == model.TypeFork || t.Type == model.TypeForEach || t.Type == model.TypeDAG ||
		t.IsSkill()
}

// assembled is a jsonv.Lazy that is built at most once.
type assembled struct {
	// quick answers a member without building, if it can.
	quick  func(key string) (value any, present, answered bool)
	build  func() *jsonv.Object
	object *jsonv.Object
}

func (a *assembled) Member(key string) (any, bool) {
	if a.object == nil && a.quick != nil {
		if value, present, answered := a.quick(key); answered {
			return value, present
		}
	}
	return a.Object().Get(key)
}

func (a *assembled) Object() *jsonv.Object {
	if a.object == nil {
		// Joins may name each other, or their own loop. Such a circle finds this empty object.
		a.object = jsonv.NewObject()
		a.object = a.build()
	}
	return a.object
}

// Output returns a record's output.
func (a *Assembler) Output(t *state.Task) any {
	if !Assembles(t) || t.Status == model.TaskSkipped || t.Retired {
		return a.open(t.Output)
	}
	if known := a.outputs[t.N]; known != nil {
		return known
	}
	var output *assembled
	switch node := NodeOf(a.source, t); node.Kind {
	case model.TypeDoWhile:
		output = a.loopOutput(t, node)
	case model.TypeForEach:
		output = a.eachOutput(t, node)
	case model.TypeDAG:
		output = a.dagOutput(t, node)
	case model.TypeSkill:
		output = a.skillOutput(t, node)
	case model.TypeJoin:
		output = &assembled{build: func() *jsonv.Object { return a.joinOutput(t, node) }}
	default:
		return a.open(t.Output)
	}
	if a.outputs == nil {
		a.outputs = map[int]*assembled{}
	}
	a.outputs[t.N] = output
	return output
}

// builtOutput leaves nothing lazy, so that assembled values never form a circle.
func (a *Assembler) builtOutput(t *state.Task) (output any, empty bool) {
	output = a.Output(t)
	if lazy, ok := output.(*assembled); ok {
		return lazy.Object(), lazy.Object().Len() == 0
	}
	data, _ := jsonv.Encoded(output)
	a.gather(len(data))
	return output, t.Output.Empty()
}

func (a *Assembler) stored(payload state.Payload) *jsonv.Object {
	doc := a.source.Open(payload)
	if a.stream != nil {
		// What is hidden is known by its place, which a member loses when it is sent by itself.
		if shown := a.stream.Show(doc.Bytes(), nil); !bytes.Equal(shown, doc.Bytes()) {
			doc = jsonv.NewDoc(shown)
		}
	}
	object, _ := jsonv.AsObject(doc)
	return object.Clone()
}

func (a *Assembler) loopOutput(loop *state.Task, node *plan.Node) *assembled {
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
	return &assembled{quick: quick, build: func() *jsonv.Object {
		output := a.stored(loop.Output)
		output.Set("iteration", jsonv.Int(int64(loop.Loop.Pass)))
		for number := loop.Loop.Dropped + 1; number <= loop.Loop.Pass; number++ {
			output.Set(strconv.Itoa(number), pass(number))
		}
		return output
	}}
}

const refsPerSelect = 250

func (a *Assembler) joinOutput(join *state.Task, node *plan.Node) *jsonv.Object {
	output := a.stored(join.Output)
	for _, t := range Joined(a.source, join, node) {
		if value, empty := a.builtOutput(t); !empty {
			output.Set(t.LocalRef()+t.Scope.Suffix(), value)
		}
	}
	return output
}

// Joined returns the newest attempt of each task that a JOIN names and that has a record.
func Joined(source Source, join *state.Task, node *plan.Node) []*state.Task {
	if join.Join.Fork != 0 {
		return children(source, join.Join.Fork)
	}
	var joined []*state.Task
	for _, ref := range node.Task.JoinOn {
		if t := Named(source, join, node, ref); t != nil {
			joined = append(joined, t)
		}
	}
	return joined
}

// Named returns the record that a join means by ref, or nil: the newest in the passes that they share.
func Named(source Source, join *state.Task, node *plan.Node, ref string) *state.Task {
	awaited, depth := node.Awaits(ref)
	shared := join.Scope[:len(join.Scope)-len(node.Loops)+depth]
	if awaited == ref {
		if t := NewestIn(source, ref, shared); t != nil {
			return t
		}
	} else if t := NewestUnder(source, ref, shared); t != nil && len(t.Scope.Batches()) <= len(shared) {
		return t
	}
	// A skipped task has one record, outside every pass.
	if t := NewestIn(source, ref, nil); t != nil && t.Status == model.TaskSkipped {
		return t
	}
	return nil
}

// children returns the newest attempt of each child of a dynamic fork, in the order that they were forked.
func children(source Source, fork int) []*state.Task {
	var newest []*state.Task
	position := map[string]int{}
	for _, t := range forkedRecords(source, fork) {
		if at, seen := position[t.Ref]; seen {
			newest[at] = t
		} else if t.Forked() {
			position[t.Ref] = len(newest)
			newest = append(newest, t)
		}
	}
	return newest
}

// forkedRecords reads a dynamic fork's records as far as the last attempt of every child.
// It asks for no more than must be there, or the store would look through the rest of the run.
func forkedRecords(source Source, fork int) (records []*state.Task) {
	const rounds = 16
	rest := state.Select{Fork: fork, After: fork}
	if own := first(source.Select(state.Select{Numbers: []int{fork}})); own != nil {
		missing := own.Fan.Spawned
		for range rounds {
			if rest.Limit = missing; missing <= 0 {
				return records
			}
			page := source.Select(rest)
			for _, t := range page {
				if rest.After = t.N; t.Forked() && !t.Retried {
					missing--
				}
			}
			if records = append(records, page...); len(page) < rest.Limit {
				return records
			}
		}
	}
	rest.Limit = 0
	return append(records, source.Select(rest)...)
}

// Input returns a record's input.
func (a *Assembler) Input(t *state.Task) any {
	isDynamicFork := t.Type == model.TypeFork && t.Status != model.TaskSkipped && NodeOf(a.source, t).Kind == model.TypeForkJoinDynamic
	if !isDynamicFork && t.Join.Fork == 0 {
		return a.open(t.Input)
	}
	return &assembled{build: func() *jsonv.Object {
		input := a.stored(t.Input)
		if !isDynamicFork {
			input.Set("joinOn", listOf(children(a.source, t.Join.Fork), func(child *state.Task) any { return child.LocalRef() }))
			return input
		}
		forked := children(a.source, t.N)
		input.Set("forkedTasks", listOf(forked, func(child *state.Task) any { return child.LocalRef() }))
		input.Set("forkedTaskDefs", listOf(forked, func(child *state.Task) any {
			definition := &deferred{source: a.source, child: child}
			if a.stream != nil {
				return definition
			}
			return definition.open()
		}))
		return input
	}}
}

func listOf(tasks []*state.Task, value func(*state.Task) any) []any {
	list := make([]any, len(tasks))
	for i, t := range tasks {
		list[i] = value(t)
	}
	return list
}
