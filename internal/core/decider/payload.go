package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Open implements graph.Source.
func (d *Decision) Open(payload state.Payload) *jsonv.Doc {
	if blob, unstored := d.pieced[payload.Blob]; unstored {
		return jsonv.NewDoc(blob.Bytes())
	}
	if !payload.Loaded() {
		return must(d.world.Blob(payload.Blob))
	}
	if len(payload.Data) <= inlineBytes {
		return jsonv.NewDoc(payload.Data)
	}
	doc := d.docs[&payload.Data[0]]
	if doc == nil {
		if d.docs == nil {
			d.docs = map[*byte]*jsonv.Doc{}
		}
		doc = jsonv.NewDoc(payload.Data)
		d.docs[&payload.Data[0]] = doc
	}
	return doc
}

// object returns a payload's members, which may be changed.
func (d *Decision) object(payload state.Payload) *jsonv.Object { return asObject(d.Open(payload)) }

// payload encodes a value that is about to be stored, as the input or output that what names.
func (d *Decision) payload(value any, what string) state.Payload {
	data, err := jsonv.EncodeLimit(value, MaxPayloadBytes)
	d.spend(len(data), err, what)
	if cap(data) > 2*len(data) {
		data = slices.Clone(data)
	}
	return state.Payload{Data: data}
}

// spend counts what was encoded, or aborts if that failed.
func (d *Decision) spend(bytes int, err error, what string) {
	if err != nil {
		abort("%s cannot be stored (the limit is %d MB and a depth of %d): %v", what, MaxPayloadBytes>>20, jsonv.MaxDepth, err)
	}
	d.bytes += bytes
	if d.stepBytes += bytes; d.stepBytes > maxStepBytes {
		abort("the tasks that start together with %s hold more than %d MB", what, maxStepBytes>>20)
	}
}

// newInput is payload for a new record. A step that cannot stop at the budget, such as a wide fork's,
// goes on with inputs that share their long values.
func (d *Decision) newInput(t *state.Task, value any) state.Payload {
	what := "the input of task " + t.Name()
	if d.bytes <= budgetBytes {
		return d.payload(value, what)
	}
	before := d.sharer.Bytes
	pieces, err := d.sharer.Encode(value, MaxPayloadBytes)
	d.spend(d.sharer.Bytes-before, err, what)
	if len(pieces) == 1 {
		return state.Payload{Data: pieces[0]}
	}
	if d.pieced == nil {
		d.pieced = map[int64]state.Blob{}
	}
	d.run.LastBlob++
	d.pieced[d.run.LastBlob] = state.Blob{ID: d.run.LastBlob, Pieces: pieces}
	return state.Payload{Blob: d.run.LastBlob}
}

// duplicate returns a payload for another field, which cannot share a blob with the first.
func (d *Decision) duplicate(payload state.Payload) state.Payload {
	if payload.Empty() {
		return state.Payload{}
	}
	data := d.Open(payload).Bytes()
	d.bytes += len(data)
	return state.Payload{Data: data}
}

// addBlob stores bytes that belong to no payload.
func (d *Decision) addBlob(data []byte) int64 {
	d.run.LastBlob++
	d.bytes += len(data)
	d.change.Blobs = append(d.change.Blobs, state.Blob{ID: d.run.LastBlob, Data: data})
	return d.run.LastBlob
}

func (d *Decision) newBlob(id int64) int {
	return slices.IndexFunc(d.change.Blobs, func(blob state.Blob) bool { return blob.ID == id })
}

func (d *Decision) blob(id int64) []byte {
	if at := d.newBlob(id); at >= 0 {
		return d.change.Blobs[at].Data
	}
	return must(d.world.Blob(id)).Bytes()
}

func (d *Decision) dropBlob(id int64) {
	if at := d.newBlob(id); at >= 0 {
		d.change.Blobs = slices.Delete(d.change.Blobs, at, at+1)
	} else {
		d.change.DroppedBlobs = append(d.change.DroppedBlobs, id)
	}
}
