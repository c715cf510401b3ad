package render

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Stream sends a rendering on while it is being made, so that neither it nor its blobs need be in memory all at once.
type Stream interface {
	// Show returns stored JSON as the reader may see it.
	Show(data []byte, masked []string) []byte
	// Insert notes that a payload of the run belongs at the end of what has been rendered.
	Insert(rendered []byte, payload state.Payload, masked []string)
	// Spill may send what has been rendered. It returns the bytes to go on from.
	Spill(rendered []byte) []byte
}

// NewStreamingWriter is NewWriter for a rendering that goes to a stream. What its methods append to, and return,
// is the part that the stream has not sent yet.
func NewStreamingWriter(source graph.Source, run *state.Run, stream Stream) *Writer {
	w := NewWriter(source, run)
	w.stream, w.assembler.Stream = stream, stream
	return w
}

// value appends an input or an output, masked.
func (w *Writer) value(o object, value any, masked []string) object {
	if w.stream == nil {
		return append(o, w.encode(value, masked)...)
	}
	if w.Unmasked {
		masked = nil
	}
	if built, ok := value.(*graph.Assembled); ok {
		value = w.withinBudget(built)
	}
	return w.send(o, value, masked)
}

// withinBudget builds a value, since a stream cannot take back what turns out to be too large.
func (w *Writer) withinBudget(value *graph.Assembled) any {
	left := w.budget
	if w.assemble(func() error { return spend(value, &left, 0) }) != nil {
		w.budget = max(w.budget/2, 1)
		return tooLargeToAssemble
	}
	w.budget = max(left, 1)
	return value.Object()
}

// spend takes from left about what a value renders to, without its blobs.
func spend(value any, left *int, depth int) (err error) {
	const leastBytes = 16
	data, _ := jsonv.Encoded(value)
	if *left -= leastBytes + len(data); *left < 0 || depth > jsonv.MaxDepth {
		return jsonv.ErrTooLarge
	}
	switch value := value.(type) {
	case *graph.Assembled:
		err = spend(value.Object(), left, depth)
	case *jsonv.Object:
		for _, member := range value.All() {
			if err = spend(member, left, depth+1); err != nil {
				break
			}
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			err = spend(value[i], left, depth+1)
		}
	}
	return err
}

// longBytes is the size from which loaded JSON goes to a stream without being copied.
const longBytes = 64 << 10

func (w *Writer) send(o object, value any, masked []string) object {
	switch value := value.(type) {
	case *graph.Assembled:
		return w.send(o, value.Object(), masked)
	case *graph.Deferred:
		if value.Child != nil {
			return w.definition(o, value.Child, masked)
		}
		w.stream.Insert(o, value.Blob, masked)
		return o
	case *jsonv.Object:
		o = append(o, '{')
		separator := ""
		for key, member := range value.All() {
			if slices.Contains(masked, key) {
				member = stars
			}
			o = append(jsonv.AppendString(append(o, separator...), key), ':')
			o, separator = w.stream.Spill(w.send(o, member, masked)), ","
		}
		return append(o, '}')
	case []any:
		o = append(o, '[')
		for i, item := range value {
			if i > 0 {
				o = append(o, ',')
			}
			o = w.stream.Spill(w.send(o, item, masked))
		}
		return append(o, ']')
	}
	data, encoded := jsonv.Encoded(value)
	switch {
	case !encoded:
		return jsonv.Append(o, value)
	case len(data) >= longBytes:
		w.stream.Insert(o, state.Payload{Data: data}, masked)
		return o
	}
	return append(o, w.stream.Show(data, masked)...)
}

// shown returns a definition as the reader may see it.
func (w *Writer) shown(definition []byte) []byte {
	if w.stream == nil {
		return definition
	}
	return w.stream.Show(definition, nil)
}

// AppendInput appends an attempt's input, masked.
func (w *Writer) AppendInput(dst []byte, t *state.Task) []byte {
	return w.value(dst, w.assembler.Input(t), t.Masked)
}

// AppendOutput appends an attempt's output, masked.
func (w *Writer) AppendOutput(dst []byte, t *state.Task) []byte {
	return w.value(dst, w.assembler.Output(t), t.Masked)
}

// payloads appends the run's input, output and variables as members.
func (w *Writer) payloads(o object) object {
	r := w.run
	o = w.value(o.key("input"), w.assembler.Open(r.Input), r.Masked)
	o = w.value(o.key("output"), w.assembler.Open(r.Output), r.Masked)
	return w.value(o.key("variables"), w.assembler.Open(r.Variables), r.Masked)
}
