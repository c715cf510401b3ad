package namespace

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

var errDied = errors.New("the node has died")

// node is a server's part in a change. It dies before a chosen step, after which it does nothing.
type node struct {
	*Directory
	set       store.Set
	stepsLeft int
	forgotten map[string]bool
	// raced has a run begin after HasOpenRuns has looked.
	raced bool
}

func newNode(t *testing.T) *node {
	set, err := sqlite.OpenSet(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, set.Close()) })
	n := &node{set: set, forgotten: map[string]bool{}}
	n.restart(t)
	return n
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (n *node) step(do func() error) error {
	if n.stepsLeft--; n.stepsLeft < 0 {
		return errDied
	}
	return do()
}

// restart finishes what was cut short, as a server does.
func (n *node) restart(t *testing.T) {
	direct := store.DirectEntryStore(t.Context(), n.set.Default())
	n.stepsLeft, n.Directory = 1000, NewDirectory(Options{
		Entries: store.EntryStore{Store: direct.Store, CommitEntries: func(writes ...state.EntryWrite) error {
			return n.step(func() error { return direct.CommitEntries(writes...) })
		}},
		Stores: stores{n}, Logger: slog.New(slog.DiscardHandler),
		Forget: func(_ context.Context, name string) error {
			return n.step(func() error { n.forgotten[name] = true; return nil })
		},
	})
	must(t, n.Refresh(t.Context()))
	n.finishBegunBefore(t.Context(), direct.Now()+1)
}

type stores struct{ *node }

func (s stores) Create(ctx context.Context, record Record) error {
	return s.step(func() error {
		_, err := s.set.Create(ctx, record.Store)
		return err
	})
}

func (stores) HasOpenRuns(context.Context, Record) bool { return false }

func (s stores) Drop(ctx context.Context, record Record) error {
	if s.raced {
		return fault.ErrConflict
	}
	return s.step(func() error { return s.set.Drop(ctx, record.Store) })
}

// exists tells of the namespace a, and fails unless the list and the stores agree.
func (n *node) exists(t *testing.T) bool {
	t.Helper()
	stores, err := n.set.Names(t.Context())
	must(t, err)
	record, err := n.Find(t.Context(), "a")
	switch {
	case err == nil && len(stores) == 1 && stores[0] == record.Store:
	case record == nil && len(stores) == 0:
	default:
		t.Fatalf("the list has %+v, %v, and the stores are %q", record, err, stores)
	}
	return err == nil
}

func TestACrashAtAnyStepLeavesANamespaceWholeOrGone(t *testing.T) {
	for steps, done := 0, false; !done; steps++ {
		n := newNode(t)
		n.stepsLeft = steps
		done = n.Create(t.Context(), model.Namespace{Name: "a"}) == nil
		if n.restart(t); n.exists(t) != (steps > 0) {
			t.Errorf("a creation that died after %d steps was not finished", steps)
		}
	}
	for steps, done := 0, false; !done; steps++ {
		n := newNode(t)
		must(t, n.Create(t.Context(), model.Namespace{Name: "a"}))
		n.stepsLeft = steps
		done = n.Delete(t.Context(), "a") == nil
		if n.restart(t); n.exists(t) != (steps == 0) || n.forgotten["a"] != (steps > 0) {
			t.Errorf("a deletion that died after %d steps was not finished; keys were forgotten: %v", steps, n.forgotten)
		}
	}
}

func TestARunThatBeginsDuringADeletionKeepsItsNamespace(t *testing.T) {
	n := newNode(t)
	must(t, n.Create(t.Context(), model.Namespace{Name: "a"}))
	n.raced = true
	if err := n.Delete(t.Context(), "a"); !errors.Is(err, fault.ErrConflict) || !n.exists(t) || n.forgotten["a"] {
		t.Errorf("the deletion ended with %v; keys were forgotten: %v", err, n.forgotten)
	}
}

func TestANodeThatIsLateToFinishADeletionLeavesTheSuccessorAlone(t *testing.T) {
	n := newNode(t)
	must(t, n.Create(t.Context(), model.Namespace{Name: "a"}))
	old := n.All()[0]
	must(t, n.Delete(t.Context(), "a"))
	must(t, n.Create(t.Context(), model.Namespace{Name: "a"}))
	clear(n.forgotten)
	for _, old.Phase = range []phase{removing, creating} {
		_ = n.finish(t.Context(), old)
		if !n.exists(t) || n.forgotten["a"] {
			t.Errorf("%s the old one touched the new one", old.Phase)
		}
	}
}

func TestBadSettingsAreRefusedByTheirPath(t *testing.T) {
	for path, settings := range map[string]model.Namespace{
		"name":            {Name: "a/b"},
		"description":     {Name: "a", Description: strings.Repeat("x", maxDescriptionBytes+1)},
		"retain":          {Name: "a", Retain: "-1h"},
		"maxOpenRuns":     {Name: "a", MaxOpenRuns: -1},
		"startsPerSecond": {Name: "a", StartsPerSecond: -1},
		"grants.env[1]":   {Name: "a", Grants: model.Grants{Env: []string{"A", ""}}},
		"grants":          {Name: model.DefaultNamespace, Grants: model.Grants{Python: true}},
	} {
		if broken, _ := errors.AsType[fault.Violations](check(settings)); len(broken) != 1 || broken[0].Path != path {
			t.Errorf("a bad %s gave %v", path, broken)
		}
	}
}

func TestTheStoredListKeepsItsFormat(t *testing.T) {
	const stored = `[{"name":"a","description":"d","retain":"30d","maxOpenRuns":1,"startsPerSecond":2,` +
		`"grants":{"events":["e"],"env":["V"],"providers":["p"],"connections":["c"],"python":true},"createTime":3,"createdBy":"k",` +
		`"store":"a_k3x9a2bc","phase":"removing","since":4},{"name":"default"}]`
	list, err := recordsIn([]byte(stored))
	must(t, err)
	if again, _ := json.Marshal(list); string(again) != stored || list[0].Phase != removing {
		t.Errorf("it is read as %s", again)
	}
}
