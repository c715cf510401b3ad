// Package render writes runs and their attempts as the API shows them, with masked fields and secrets hidden.
//
// JSON is appended by hand, so that stored bytes are spliced and not parsed. What the values are is for package graph to say.
package render

import (
	"maps"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

var tooLargeToAssemble = jsonv.Raw(`{"error":"too large to show; read the tasks that it gathers"}`)

// Writer renders one run and its attempts.
type Writer struct {
	source    graph.Source
	assembler *graph.Assembler
	// run may be nil when only open attempts are rendered.
	run    *state.Run
	budget int
	// stream is nil for a rendering that stays in memory.
	stream Stream
	// Unmasked shows the real values of masked fields.
	Unmasked bool
}

// NewWriter renders from source. The run may be nil if it is known not to have ended.
func NewWriter(source graph.Source, run *state.Run) *Writer {
	return &Writer{source: source, assembler: graph.NewAssembler(source), run: run, budget: graph.MaxAssembledBytes}
}

// Status is an attempt's status as it is shown: once a run has ended, its open attempts count as cancelled.
func (w *Writer) Status(t *state.Task) model.TaskStatus {
	if t.Open() && w.run != nil && w.run.Over() {
		return model.TaskCanceled
	}
	return t.Status
}

// Payload returns a stored payload of the run, masked.
func (w *Writer) Payload(payload state.Payload) model.Object {
	return w.encode(w.source.Open(payload), w.run.Masked)
}

// Input returns an attempt's input, masked.
func (w *Writer) Input(t *state.Task) model.Object { return w.encode(w.assembler.Input(t), t.Masked) }

// Output returns an attempt's output, masked.
func (w *Writer) Output(t *state.Task) model.Object { return w.encode(w.assembler.Output(t), t.Masked) }

func (w *Writer) encode(value any, masked []string) []byte {
	data, stored := jsonv.Encoded(value)
	if !stored {
		err := w.assemble(func() (err error) {
			data, err = jsonv.EncodeLimit(value, w.budget)
			return err
		})
		if err != nil {
			data, w.budget = tooLargeToAssemble, w.budget/2
		}
		w.budget = max(w.budget-len(data), 1)
	}
	if len(data) == 0 {
		return []byte("{}")
	}
	if w.Unmasked {
		return data
	}
	return jsonv.MaskEncoded(conceal.Within(data), masked)
}

func (w *Writer) assemble(build func() error) (err error) {
	if tooLarge := graph.Catch(graph.IsTooLarge, func() { err = build() }); tooLarge != nil {
		w.assembler = w.assembler.Restart(w.budget / 2) // later values get what is left of the budget
		return tooLarge
	}
	return err
}

// object appends the members of a JSON object after its first. Keys need no escaping.
type object []byte

func (o object) key(key string) object {
	return append(append(append(o, ',', '"'), key...), '"', ':')
}

func (o object) raw(key string, value []byte) object { return append(o.key(key), value...) }

func (o object) text(key, value string) object { return jsonv.AppendString(o.key(key), value) }

func (o object) optional(key, value string) object {
	if value == "" {
		return o
	}
	return o.text(key, value)
}

func (o object) number(key string, value int64) object {
	return strconv.AppendInt(o.key(key), value, 10)
}

func (o object) count(key string, value int) object { return o.number(key, int64(value)) }

func (o object) flag(key string, value bool) object { return strconv.AppendBool(o.key(key), value) }

func (o object) list(key string, values []string) object {
	if len(values) == 0 {
		return append(o.key(key), "[]"...)
	}
	return jsonv.Append(o.key(key), values)
}

func (o object) labels(labels map[string]string) object {
	if len(labels) == 0 {
		return o
	}
	return jsonv.Append(o.key("labels"), TextMap(labels))
}

// TextMap returns a map of texts as an object, in key order.
func TextMap(texts map[string]string) *jsonv.Object {
	result := jsonv.NewObjectSize(len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		result.Set(key, texts[key])
	}
	return result
}
