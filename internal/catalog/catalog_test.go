package catalog

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// watched counts reads, and lets a test stand between the catalog and its store.
type watched struct {
	store.Metadata
	reads     atomic.Int64
	readError error
	onWrite   func(commit func() error) error
}

func newStore(t *testing.T) *watched {
	memory := must(sqlite.OpenMemory(t.Context()))
	t.Cleanup(func() { memory.Close() })
	return &watched{Metadata: memory}
}

func (w *watched) MetaRevision(ctx context.Context) (int64, error) {
	w.reads.Add(1)
	return w.Metadata.MetaRevision(ctx)
}

func (w *watched) Documents(ctx context.Context, kind store.Kind, name string) ([]store.Document, error) {
	w.reads.Add(1)
	if w.readError != nil {
		return nil, w.readError
	}
	return w.Metadata.Documents(ctx, kind, name)
}

func (w *watched) WriteDocuments(ctx context.Context, revision int64, put, drop []store.Document) error {
	commit := func() error { return w.Metadata.WriteDocuments(ctx, revision, put, drop) }
	if w.onWrite != nil {
		return w.onWrite(commit)
	}
	return commit()
}

// open returns a catalog whose clock reads 1, 2, 3 and so on.
func open(metadata store.Metadata, options Options) *Catalog {
	var clock atomic.Int64
	options.Now = func() int64 { return clock.Add(1) }
	return New(metadata, options)
}

func workflow(name string, version int) *model.WorkflowDef {
	def, task := model.NewWorkflowDef(), model.NewWorkflowTask()
	task.Name, task.TaskReferenceName = "pack", "pack"
	def.Name, def.Version, def.Tasks = name, version, []*model.WorkflowTask{task}
	return def
}

func taskDef(name string) *model.TaskDef {
	def := model.NewTaskDef()
	def.Name = name
	return def
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func wantEqual(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Fatalf("got %s, want %s", text, want)
	}
}

func TestALoneNodeReadsItsStoreOnlyAfterAWrite(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	c := open(db, Options{})
	before := must(c.Cached(ctx))
	_, err := before.Workflow(ctx, "order", nil)
	wantError(t, err, fault.ErrNotFound)
	wantError(t, c.SaveWorkflow(ctx, workflow("order", 1), false), nil)

	view := must(c.Cached(ctx))
	def := must(view.Workflow(ctx, "order", nil))
	must(view.TaskDef(ctx, "absent"))
	db.reads.Store(0)
	if must(c.Fresh(ctx)) != view || must(c.Cached(ctx)) != view || view.Revision <= before.Revision {
		t.Error("an unchanged revision must keep its View, and a write must replace it")
	}
	if must(view.Workflow(ctx, "order", new(1))) != def || must(view.TaskDef(ctx, "absent")) != nil {
		t.Error("a View must remember hits and misses")
	}
	wantEqual(t, db.reads.Load(), "0")
}

func TestFreshSeesAnotherNodesWrite(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	here, there := open(db, Options{Shared: true}), open(db, Options{Shared: true})
	old := must(here.Fresh(ctx))
	if must(here.Fresh(ctx)) != old {
		t.Error("an unchanged revision got a new View")
	}
	wantError(t, there.SaveWorkflow(ctx, workflow("order", 3), false), nil)
	if must(here.Cached(ctx)) != old {
		t.Error("Cached read the store")
	}
	wantEqual(t, must(must(here.Fresh(ctx)).Workflow(ctx, "order", nil)).Version, "3")
}

func TestFreshSeesAWriteThatLandsAfterItsError(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	c := open(db, Options{})
	var late func() error
	db.onWrite = func(commit func() error) error {
		late = commit
		return fault.Unavailable("connection lost")
	}
	wantError(t, c.SaveWorkflow(ctx, workflow("order", 1), false), fault.ErrUnavailable)
	_, err := must(c.Fresh(ctx)).Workflow(ctx, "order", nil)
	wantError(t, err, fault.ErrNotFound)
	wantError(t, late(), nil)
	wantEqual(t, must(must(c.Fresh(ctx)).Workflow(ctx, "order", nil)).Name, "order")
}

func TestFreshSeesAWriteBeforeItIsAcknowledged(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	c := open(db, Options{})
	db.onWrite = func(commit func() error) error {
		err := commit()
		wantEqual(t, must(c.Fresh(ctx)).Revision, "2")
		return err
	}
	wantError(t, c.Env.Put(ctx, "region", "eu"), nil)
}

func TestARestoredDatabaseIsFollowed(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	c := open(db, Options{Shared: true})
	wantError(t, c.Env.Put(ctx, "a", "1"), nil)
	must(c.Fresh(ctx))
	db.Metadata = newStore(t).Metadata
	wantEqual(t, must(c.Fresh(ctx)).Revision, "1")
	wantError(t, c.Env.Put(ctx, "b", "2"), nil)
	wantEqual(t, must(c.Environment(ctx)), "[{b 2}]")
}

func TestWritersOnSeveralNodesAllSucceedAndOneCreates(t *testing.T) {
	ctx, db := t.Context(), newStore(t)
	db.onWrite = func(commit func() error) error {
		runtime.Gosched() // let the others get ahead
		return commit()
	}
	nodes := []*Catalog{open(db, Options{Shared: true}), open(db, Options{Shared: true}), open(db, Options{Shared: true})}
	var created atomic.Int64
	var writers sync.WaitGroup
	for i := range 60 {
		writers.Go(func() {
			node := nodes[i%len(nodes)]
			if err := node.SaveWorkflow(ctx, workflow("own", i), false); err != nil {
				t.Error(err)
			}
			if err := node.SaveWorkflow(ctx, workflow("contested", 1), false); err == nil {
				created.Add(1)
			} else if !errors.Is(err, fault.ErrConflict) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantEqual(t, created.Load(), "1")
	wantEqual(t, len(must(nodes[0].Versions(ctx, "own"))), "60")
}

func TestAWriterThatKeepsLosingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	db := newStore(t)
	db.onWrite = func(func() error) error {
		cancel()
		return store.ErrStaleMetadata
	}
	wantError(t, open(db, Options{}).Env.Put(ctx, "a", "1"), context.Canceled)
}

func TestAViewForgetsRatherThanOutgrowItsBudget(t *testing.T) {
	view := must(open(newStore(t), Options{}).Cached(t.Context()))
	long := strings.Repeat("x", viewBudget/8)
	for i := range 10 {
		must(view.TaskDef(t.Context(), fmt.Sprint(i, long)))
	}
	if view.size > viewBudget || len(view.entries) > 8 {
		t.Errorf("the view holds %d bytes in %d entries", view.size, len(view.entries))
	}
}
