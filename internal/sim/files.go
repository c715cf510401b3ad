package sim

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/file"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const keptWithItsRun = "a file stays as long as its run, and no longer"

// upload is a file whose storing was acknowledged. Its text is like no other.
type upload struct {
	run          *run
	handle, text string
}

// fileLog holds the contents by id, and the uploads.
type fileLog struct {
	contents map[string]string
	uploads  []upload
	begun    int
}

// Read makes random a source of names.
func (d random) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(d.Uint32())
	}
	return len(p), nil
}

// shelf is a node's way to the contents, which fails as the store does.
type shelf struct{ node *node }

func (s shelf) WriteContent(_ context.Context, id string, from io.Reader) error {
	_, err := withFaults(s.node.store, 0.02, func() (any, error) {
		data, err := io.ReadAll(from)
		s.node.w.fileLog.contents[id] = string(data)
		return nil, err
	})
	return err
}

func (s shelf) OpenContent(_ context.Context, id string, offset int64) (io.ReadCloser, error) {
	return withFaults(s.node.store, 0, func() (io.ReadCloser, error) {
		text, found := s.node.w.fileLog.contents[id]
		if !found {
			return nil, store.ErrNoContent
		}
		return io.NopCloser(strings.NewReader(text[offset:])), nil
	})
}

func (s shelf) DeleteContent(_ context.Context, id string) error {
	_, err := withFaults(s.node.store, 0.02, func() (any, error) {
		delete(s.node.w.fileLog.contents, id)
		return nil, nil
	})
	return err
}

// useFiles stores files as a task would, also for runs that are being removed, and reads them back.
func (w *world) useFiles() {
	w.sleep(w.between(100, 900))
	l := &w.fileLog
	if len(l.uploads) > 0 && w.chance(0.3) {
		w.readBack(oneOf(w.random, l.uploads...))
		return
	}
	if len(w.oracle.runs) == 0 {
		return
	}
	l.begun++
	r, text := oneOf(w.random, w.oracle.runs...), fmt.Sprint("content", l.begun)
	var stored *model.File
	err := w.ask("store "+text+" for "+r.label, func(ctx context.Context, n *node) (err error) {
		stored, err = filesOf(n, r).Store(ctx, text, "text/plain", strings.NewReader(text))
		return err
	})
	if err == nil {
		l.uploads = append(l.uploads, upload{r, stored.Handle, text})
	}
}

func filesOf(n *node, r *run) file.OfTask {
	return file.OfTask{Service: n.files, Task: &state.Task{Run: r.Key, N: 1}}
}

func (w *world) readBack(u upload) {
	var text []byte
	err := w.insist("read "+u.text, func(ctx context.Context, n *node) error {
		content, _, err := filesOf(n, u.run).Open(ctx, u.handle)
		if err == nil {
			text, err = io.ReadAll(content)
		}
		return err
	})
	if u.run.present() && string(text) != u.text {
		w.fail(keptWithItsRun, "%s of %s reads back as %q: %v", u.text, u.run.label, text, err)
	}
	w.tally["file read"]++
}

// contentsAreAccountedFor holds that no file of a present run has lost its bytes, and that no bytes lack the entry which will delete them.
func contentsAreAccountedFor(w *world, _ bool) error {
	l := &w.fileLog
	for _, u := range l.uploads {
		if u.run.present() && !l.holds(u) {
			return fmt.Errorf("%s of %s is gone", u.text, u.run.label)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(l.contents)) {
		if _, noted := w.entries[store.ContentEntry][id]; !noted {
			return fmt.Errorf("%s is stored, and no entry knows of it", l.contents[id])
		}
	}
	return nil
}

func (l *fileLog) holds(u upload) bool {
	return slices.Contains(slices.Collect(maps.Values(l.contents)), u.text)
}

func deletionsOfFilesAreOwed(w *world) error {
	for _, u := range w.fileLog.uploads {
		if !u.run.present() && w.fileLog.holds(u) {
			return fmt.Errorf("%s outlasts %s", u.text, u.run.label)
		}
	}
	return nil
}
