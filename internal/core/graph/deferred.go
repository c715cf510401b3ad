package graph

import (
	"bytes"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Deferred is a value that a stream gets without its being built. To anything else it is a jsonv.Lazy.
type Deferred struct {
	source Source
	// It is the definition of a dynamic fork's Child, or else a Blob.
	Child *state.Task
	Blob  state.Payload
}

// Open returns a stored payload as a value.
func (a *Assembler) Open(payload state.Payload) any {
	if a.Stream != nil && !payload.Loaded() {
		return &Deferred{source: a.source, Blob: payload}
	}
	return a.source.Open(payload)
}

func (d *Deferred) open() any {
	if d.Child == nil {
		return d.source.Open(d.Blob)
	}
	head, params, tail := ChildDefinition(nil, NodeOf(d.source, d.Child).JSON(), d.Child)
	return jsonv.Raw(slices.Concat(head, d.source.Open(params).Bytes(), tail))
}

// Member implements jsonv.Lazy.
func (d *Deferred) Member(key string) (any, bool) { return jsonv.Member(d.open(), key) }

// Object implements jsonv.Lazy.
func (d *Deferred) Object() *jsonv.Object {
	object, _ := jsonv.AsObject(d.open())
	return object
}

// ChildDefinition gives a dynamic fork's child its own workflowTask from the shared one, which lacks its ref and parameters.
// The JSON is head, which is appended to dst, then params, then tail.
func ChildDefinition(dst, shared []byte, child *state.Task) (head []byte, params state.Payload, tail []byte) {
	const refKey, paramsKey = `,"taskReferenceName":`, `,"inputParameters":`
	params = child.Input
	if child.OwnParams {
		params = child.Params
	}
	// Quotes inside texts are escaped, and both members come before any nested object, so the first match is the member.
	start, rest, _ := bytes.Cut(shared, []byte(refKey+`""`))
	middle, tail, _ := bytes.Cut(rest, []byte(paramsKey+`{}`))
	head = jsonv.AppendString(append(append(dst, start...), refKey...), child.PlanRef())
	return append(append(head, middle...), paramsKey...), params, tail
}
