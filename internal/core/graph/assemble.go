package graph

import (
	"bytes"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// MaxAssembledBytes bounds what one Assembler gathers: joins of joins can grow without limit.
const MaxAssembledBytes = 256 << 20

// ErrTooLarge is what an Assembler aborts with past MaxAssembledBytes.
var ErrTooLarge = fault.New(fault.ErrTooLarge, "the outputs that a loop or join gathers are too large to read together")

// IsTooLarge is for Catch.
func IsTooLarge(err error) bool { return errors.Is(err, ErrTooLarge) }

// Assembler builds the inputs and outputs of attempts. It remembers them, so it must not outlive a change to the run.
type Assembler struct {
	source   Source
	outputs  map[int]*Assembled
	gathered int
	// Stream, unless nil, is a reader that fetches blobs itself, and gets a *Deferred in place of each.
	Stream interface {
		// Show returns stored JSON as the reader may see it.
		Show(data []byte, masked []string) []byte
	}
}

// NewAssembler reads from source.
func NewAssembler(source Source) *Assembler { return &Assembler{source: source} }

// Restart returns an Assembler without what this one has half built, which may gather only so many bytes.
func (a *Assembler) Restart(bytes int) *Assembler {
	return &Assembler{source: a.source, gathered: MaxAssembledBytes - bytes, Stream: a.Stream}
}

// Assembles reports whether an attempt's input or output may be built from other attempts.
func Assembles(t *state.Task) bool {
	return t.Type == model.TypeJoin || t.Type == model.TypeDoWhile || t.Type == model.TypeFork || t.Type == model.TypeForEach || t.Type == model.TypeDAG ||
		t.IsSkill()
}

// Assembled is a jsonv.Lazy that is built at most once.
type Assembled struct {
	// quick answers a member without building, if it can.
	quick  func(key string) (value any, present, answered bool)
	build  func() *jsonv.Object
	object *jsonv.Object
}

// Member implements jsonv.Lazy.
func (a *Assembled) Member(key string) (any, bool) {
	if a.object == nil && a.quick != nil {
		if value, present, answered := a.quick(key); answered {
			return value, present
		}
	}
	return a.Object().Get(key)
}

// Object implements jsonv.Lazy.
func (a *Assembled) Object() *jsonv.Object {
	if a.object == nil {
		// Joins may name each other, or their own loop. Such a circle finds this empty object.
		a.object = jsonv.NewObject()
		a.object = a.build()
	}
	return a.object
}

// Output returns an attempt's output.
func (a *Assembler) Output(t *state.Task) any {
	if !Assembles(t) || t.Status == model.TaskSkipped || t.Retired {
		return a.Open(t.Output)
	}
	if known := a.outputs[t.N]; known != nil {
		return known
	}
	var output *Assembled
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
		output = &Assembled{build: func() *jsonv.Object { return a.joinOutput(t, node) }}
	default:
		return a.Open(t.Output)
	}
	if a.outputs == nil {
		a.outputs = map[int]*Assembled{}
	}
	a.outputs[t.N] = output
	return output
}

// builtOutput leaves nothing lazy, so that assembled values never form a circle.
func (a *Assembler) builtOutput(t *state.Task) (output any, empty bool) {
	output = a.Output(t)
	if lazy, ok := output.(*Assembled); ok {
		return lazy.Object(), lazy.Object().Len() == 0
	}
	data, _ := jsonv.Encoded(output)
	const memberBytes = 64
	if a.gathered += memberBytes + len(data); a.gathered > MaxAssembledBytes {
		Abort(ErrTooLarge)
	}
	return output, t.Output.Empty()
}

func (a *Assembler) stored(payload state.Payload) *jsonv.Object {
	doc := a.source.Open(payload)
	if a.Stream != nil {
		// What is hidden is known by its path, which a member loses when it is sent by itself.
		if shown := a.Stream.Show(doc.Bytes(), nil); !bytes.Equal(shown, doc.Bytes()) {
			doc = jsonv.NewDoc(shown)
		}
	}
	object, _ := jsonv.AsObject(doc)
	return object.Clone()
}

// Input returns an attempt's input.
func (a *Assembler) Input(t *state.Task) any {
	isDynamicFork := t.Type == model.TypeFork && t.Status != model.TaskSkipped && NodeOf(a.source, t).Kind == model.TypeForkJoinDynamic
	if !isDynamicFork && t.Join.Fork == 0 {
		return a.Open(t.Input)
	}
	return &Assembled{build: func() *jsonv.Object {
		input := a.stored(t.Input)
		if !isDynamicFork {
			input.Set("joinOn", slice.Map(children(a.source, t.Join.Fork), func(child *state.Task) any { return child.LocalRef() }))
			return input
		}
		forked := children(a.source, t.N)
		input.Set("forkedTasks", slice.Map(forked, func(child *state.Task) any { return child.LocalRef() }))
		input.Set("forkedTaskDefs", slice.Map(forked, func(child *state.Task) any {
			definition := &Deferred{source: a.source, Child: child}
			if a.Stream != nil {
				return definition
			}
			return definition.open()
		}))
		return input
	}}
}
