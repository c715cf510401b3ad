package storetest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Noise returns letters that neither repeat nor compress much.
func Noise(seed uint64, size int) string {
	random, text := rand.New(rand.NewPCG(seed, 1)), make([]byte, size)
	for i := range text {
		text[i] = 'a' + byte(random.IntN(26))
	}
	return string(text)
}

func document(item int, text string) []byte {
	return fmt.Appendf(nil, `{"item":%d,"doc":"%s"}`, item, text)
}

func (f *fixture) putBlob(key state.Key, id int64, data []byte) store.BlobRef {
	f.Helper()
	f.apply(with(f.step(key), func(c *state.Change) { c.Blobs = []state.Blob{{ID: id, Data: data}} }))
	return store.BlobRef{Run: key, ID: id}
}

func (f *fixture) blobs(limit store.BlobLimit, refs ...store.BlobRef) []store.Content {
	f.Helper()
	return must(f.s.Blobs(f.Context(), refs, limit))(f)
}

func isRead(content store.Content) bool { return content.Pieces != nil }

func (contract) Blobs(f *fixture) {
	large := []byte(`{"text":"` + strings.Repeat("x", 1<<20) + `"}`)
	start := Start(1, Ready("q"))
	start.After.Input = state.Payload{Blob: 1, Data: large}
	start.Tasks[0].After.Params = state.Payload{Blob: 2, Data: []byte(`{"b":2}`)}
	start.Blobs = []state.Blob{{ID: 1, Data: large}, {ID: 2, Data: []byte(`{"b":2}`)}}
	f.apply(start)
	same(f, "an unloaded input", f.run(1).Input, state.Payload{Blob: 1})
	same(f, "claimed params", f.claim("q", 1).Tasks[0].Params, state.Payload{Blob: 2})

	run, tasks, err := f.s.Snapshot(f.Context(), 1, store.WholeRun)
	f.ok(err)
	same(f, "the snapshot's run", run, start.After)
	same(f, "the snapshot's params", tasks[0].Params, start.Tasks[0].After.Params)
	_, tasks, err = f.s.Snapshot(f.Context(), 1, store.Extent{})
	f.ok(err)
	same(f, "records not asked for", tasks, nil)
	_, _, err = f.s.Snapshot(f.Context(), 2, store.WholeRun)
	f.fails(err, fault.ErrNotFound)

	f.apply(with(f.step(1), func(c *state.Change) { c.DroppedBlobs = []int64{2} }))
	f.notFound(f.s.Blob(f.Context(), 1, 2))
	same(f, "the other blob", must(f.s.Blob(f.Context(), 1, 1))(f), large)
}

// Blobs counts a shared part once, so its limit shows what is stored.
func (contract) BlobsShareALargeValue(f *fixture) {
	const size = 1 << 20
	f.apply(Start(1))
	text := Noise(1, size)
	want := [][]byte{
		document(1, text), document(22, text), fmt.Appendf(nil, `{"a":{"list":[1,"%s",{"b":"\\\""}]}}`, text),
		document(3, "Sum up item 3: "+text+" Thank you."),
	}
	var refs []store.BlobRef
	for i, data := range want {
		refs = append(refs, f.putBlob(1, int64(i+1), data))
	}
	same(f, "the blobs", mapped(f.blobs(store.BlobLimit{Bytes: size + size/4}, refs...), store.Content.Bytes), want)
	same(f, "those that fit if each is copied", mapped(f.blobs(store.BlobLimit{Bytes: 2*size + 100, Joined: true}, refs...), isRead),
		[]bool{true, true, false, false})
}

func (contract) APartStaysWhileABlobUsesIt(f *fixture) {
	text := Noise(1, 100_000)
	for key := range state.Key(2) {
		f.apply(Start(key + 1))
		f.putBlob(key+1, 1, document(1, text))
	}
	kept := []store.BlobRef{f.putBlob(1, 2, document(2, text)), {Run: 2, ID: 1}}
	f.apply(with(f.step(1), func(c *state.Change) { c.DroppedBlobs = []int64{1} }))
	same(f, "the blobs that stay", mapped(f.blobs(store.BlobLimit{Bytes: 1 << 20}, kept...), store.Content.Bytes), [][]byte{document(2, text), document(1, text)})

	f.apply(with(f.step(1), func(c *state.Change) {
		c.Blobs, c.DroppedBlobs = []state.Blob{{ID: 3, Data: document(3, text)}}, []int64{2}
	}))
	same(f, "a blob that replaces its like", must(f.s.Blob(f.Context(), 1, 3))(f), document(3, text))
}

func (contract) BlobsWithinALimit(f *fixture) {
	f.apply(Start(1))
	var refs []store.BlobRef
	var want [][]byte
	for i, size := range []int{3000, 200_000, 500_000, 3000} {
		want = append(want, document(i, Noise(uint64(i), size)))
		refs = append(refs, f.putBlob(1, int64(i+1), want[i]))
	}
	contents := f.blobs(store.BlobLimit{Bytes: 300_000}, refs...)
	same(f, "read", mapped(contents, isRead), []bool{true, true, false, false})
	same(f, "the size of one that was not", contents[2].Size, len(want[2]))
	same(f, "the heads", mapped(f.blobs(store.BlobLimit{Bytes: 1 << 20, Head: 50_000}, refs...), store.Content.Bytes),
		mapped(want, func(data []byte) []byte { return data[:min(len(data), 50_000)] }))

	var visited [][]byte
	var admitted []int
	admit := func(size int) (func(), error) {
		admitted = append(admitted, size)
		return func() {}, nil
	}
	f.ok(store.EachBlob(f.Context(), f.s, append(refs, store.BlobRef{Run: 1, ID: 9}), 201_000, admit, func(i int, content store.Content) error {
		same(f, "gone", content.Gone, i == len(refs))
		visited = append(visited, content.Bytes())
		return nil
	}))
	same(f, "all, in turn", visited[:len(refs)], want)
	same(f, "those that were read alone", admitted, []int{len(want[2])})
}

func (contract) SnapshotWithinAnExtent(f *fixture) {
	start := Start(1, Ready("q"), Ready("q"), Ready("q"))
	start.Tasks[0].After.Status = "COMPLETED"
	for i, write := range start.Tasks {
		write.After.Input = state.Payload{Blob: int64(i + 1)}
		start.Blobs = append(start.Blobs, state.Blob{ID: int64(i + 1), Data: document(i, Noise(1, 10_000))})
	}
	f.apply(start)
	_, tasks, err := f.s.Snapshot(f.Context(), 1, store.Extent{Attempts: 2, BlobBytes: 15_000})
	f.ok(err)
	same(f, "loaded, of which an open record's come first", mapped(tasks, func(t *state.Task) bool { return t.Input.Loaded() }), []bool{false, true})
}

func (contract) SearchLooksIntoBlobs(f *fixture) {
	for key, size := range map[state.Key]int{1: 3000, 2: 5 << 20, 3: 50_000, 4: 50_000} {
		f.apply(with(Start(key), func(c *state.Change) {
			c.After.Output, c.Blobs = state.Payload{Blob: 1}, []state.Blob{{ID: 1, Data: document(int(key), strings.Repeat("x", size))}}
		}))
	}
	page, err := f.s.SearchRuns(f.Context(), store.Search[state.Run]{
		Size: 10, Keep: func(r *state.Run) bool { return r.Key == 4 },
		KeepBlob: func(r *state.Run, data []byte) bool {
			same(f, "the blob's run", string(data[:9]), fmt.Sprintf(`{"item":%d`, r.Key))
			return len(data) > 10_000 && r.Key != 3
		},
	})
	f.ok(err)
	same(f, "the hits", mapped(page.Hits, func(r *state.Run) state.Key { return r.Key }), []state.Key{4, 2})
	same(f, "a hit's output", page.Hits[1].Output, state.Payload{Blob: 1})
}
