package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// payloads encodes inputs and outputs, and keeps the blobs of the large ones.
type payloads struct {
	d *Decision
	// pieced holds the blobs of newInput. Those that an attempt still has in the end are stored.
	pieced map[int64]state.Blob
	sharer jsonv.Sharer
	// docs keeps large payloads parsed, by their first byte's address.
	docs map[*byte]*jsonv.Doc
}

// Open implements graph.Source.
func (d *Decision) Open(payload state.Payload) *jsonv.Doc {
	if blob, unstored := d.payloads.pieced[payload.Blob]; unstored {
		return jsonv.NewDoc(blob.Bytes())
	}
	if !payload.Loaded() {
		return must(d.world.Blob(payload.Blob))
	}
	if len(payload.Data) <= inlineBytes {
		return jsonv.NewDoc(payload.Data)
	}
	if d.payloads.docs[&payload.Data[0]] == nil {
		d.payloads.keep(jsonv.NewDoc(payload.Data))
	}
	return d.payloads.docs[&payload.Data[0]]
}

func (p *payloads) keep(doc *jsonv.Doc) {
	if p.docs == nil {
		p.docs = map[*byte]*jsonv.Doc{}
	}
	p.docs[&doc.Bytes()[0]] = doc
}

// object returns a payload's members, which may be changed.
func (p *payloads) object(payload state.Payload) *jsonv.Object { return asObject(p.d.Open(payload)) }

// encode encodes a value that is about to be stored, as the input or output that what names.
func (p *payloads) encode(value any, what string) state.Payload {
	data, err := jsonv.EncodeLimit(value, MaxPayloadBytes)
	p.spend(len(data), err, what)
	if cap(data) > 2*len(data) {
		data = slices.Clone(data)
	}
	if len(data) > inlineBytes {
		p.keep(jsonv.DocOf(data, value))
	}
	return state.Payload{Data: data}
}

// spend counts what was encoded, or aborts if that failed.
func (p *payloads) spend(bytes int, err error, what string) {
	if err != nil {
		abort("%s cannot be stored (the limit is %d MB and a depth of %d): %v", what, MaxPayloadBytes>>20, jsonv.MaxDepth, err)
	}
	p.d.budget.bytes += bytes
	if p.d.budget.stepBytes += bytes; p.d.budget.stepBytes > maxStepBytes {
		abort("the tasks that start together with %s hold more than %d MB", what, maxStepBytes>>20)
	}
}

// newInput is payload for a new attempt. A step that cannot stop at the budget, such as a wide fork's,
// goes on with inputs that share their long values.
func (p *payloads) newInput(t *state.Task, value any) state.Payload {
	what := "the input of task " + t.Name()
	if p.d.budget.bytes <= budgetBytes {
		return p.encode(value, what)
	}
	before := p.sharer.Bytes
	pieces, err := p.sharer.Encode(value, MaxPayloadBytes)
	p.spend(p.sharer.Bytes-before, err, what)
	if len(pieces) == 1 {
		return state.Payload{Data: pieces[0]}
	}
	if p.pieced == nil {
		p.pieced = map[int64]state.Blob{}
	}
	p.d.run.LastBlob++
	p.pieced[p.d.run.LastBlob] = state.Blob{ID: p.d.run.LastBlob, Pieces: pieces}
	return state.Payload{Blob: p.d.run.LastBlob}
}

// duplicate returns a payload for another field, which cannot share a blob with the first.
func (p *payloads) duplicate(payload state.Payload) state.Payload {
	if payload.Empty() {
		return state.Payload{}
	}
	data := p.d.Open(payload).Bytes()
	p.d.budget.bytes += len(data)
	return state.Payload{Data: data}
}

// addBlob stores bytes that belong to no payload.
func (p *payloads) addBlob(data []byte) int64 {
	p.d.run.LastBlob++
	p.d.budget.bytes += len(data)
	p.d.change.Blobs = append(p.d.change.Blobs, state.Blob{ID: p.d.run.LastBlob, Data: data})
	return p.d.run.LastBlob
}

func (p *payloads) newBlob(id int64) int {
	return slices.IndexFunc(p.d.change.Blobs, func(blob state.Blob) bool { return blob.ID == id })
}

func (p *payloads) blob(id int64) []byte {
	if at := p.newBlob(id); at >= 0 {
		return p.d.change.Blobs[at].Data
	}
	return must(p.d.world.Blob(id)).Bytes()
}

func (p *payloads) dropBlob(id int64) {
	if at := p.newBlob(id); at >= 0 {
		p.d.change.Blobs = slices.Concat(p.d.change.Blobs[:at], p.d.change.Blobs[at+1:]) // a savepoint may hold the old list
	} else {
		p.d.change.DroppedBlobs = append(p.d.change.DroppedBlobs, id)
	}
}

// arrangeBlobs moves new large payloads out of their row, and drops the blobs that they replace.
func (p *payloads) arrangeBlobs(before, after [3]*state.Payload) {
	for i, payload := range after {
		if payload != nil && p.pieced[payload.Blob].Pieces != nil {
			p.d.change.Blobs = append(p.d.change.Blobs, p.pieced[payload.Blob])
		}
		if payload != nil && payload.Blob == 0 && len(payload.Data) > inlineBytes {
			p.d.run.LastBlob++
			payload.Blob = p.d.run.LastBlob
			p.d.change.Blobs = append(p.d.change.Blobs, state.Blob{ID: payload.Blob, Data: payload.Data})
		}
		if old := before[i]; old != nil && old.Blob != 0 && (payload == nil || payload.Blob != old.Blob) {
			p.d.change.DroppedBlobs = append(p.d.change.DroppedBlobs, old.Blob)
		}
	}
}
