package rollout_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/rollout"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// node is a real engine on a real store, whose clock can stand still and whose searches can come back empty.
type node struct {
	*rollout.Service
	store.Store
	t       *testing.T
	engine  *engine.Engine
	parts   engine.Options
	stopped atomic.Int64
	// blind is how many searches are still to find nothing.
	blind atomic.Int64
	// mute makes the catalog's writes fail.
	mute atomic.Bool
}

func (n *node) Now() int64 {
	if stopped := n.stopped.Load(); stopped != 0 {
		return stopped
	}
	return n.Store.Now()
}

func (n *node) SearchRuns(ctx context.Context, search store.Search[state.Run]) (store.Page[state.Run], error) {
	if n.blind.Add(-1) >= 0 {
		return store.Page[state.Run]{}, nil
	}
	return n.Store.SearchRuns(ctx, search)
}

func (n *node) WriteDocuments(ctx context.Context, revision int64, put, drop []store.Document) error {
	if n.mute.Load() {
		return fault.Unavailable("the store is away")
	}
	return n.Store.WriteDocuments(ctx, revision, put, drop)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func decode[T any](text string) *T {
	value := new(T)
	check(wire.Decode([]byte(text), value))
	return value
}

// withOrders has a number of runs that all started in one millisecond.
func withOrders(t *testing.T, count int) *node {
	t.Parallel()
	db := must(sqlite.OpenMemory(t.Context()))
	n := &node{t: t, Store: db}
	n.parts = engine.Options{Store: n, Catalog: catalog.New(n, catalog.Options{Now: db.Now}), Logger: slog.New(slog.DiscardHandler)}
	n.engine = engine.New(n.parts)
	n.Service = rollout.New(feature.NewHost(n.engine, n.parts))
	n.engine.Launch()
	t.Cleanup(func() {
		n.engine.Stop(0)
		check(db.Close())
	})
	order := decode[model.WorkflowDef](`{"name": "order", "tasks": [{"name": "paid", "taskReferenceName": "paid", "type": "WAIT"}]}`)
	check(n.parts.Catalog.SaveWorkflow(t.Context(), order, true))
	n.stopped.Store(db.Now())
	check(n.engine.EachOf(count, 64, func(int) error {
		_, err := n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "order"})
		return err
	}))
	n.stopped.Store(0)
	return n
}

func (n *node) create(members string) {
	must(n.Create(n.t.Context(), decode[model.RolloutRequest](`{"workflowName": "order", `+members+`,
		"skill": {"id": "risk", "version": 1, "after": "paid", "tasks": [{"name": "check", "taskReferenceName": "check"}]}}`)))
}

func (n *node) await(name string, reached func(*model.Rollout) bool) *model.Rollout {
	n.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if shown := must(n.Get(n.t.Context(), name)); reached(shown) {
			return shown
		} else if time.Now().After(deadline) {
			n.t.Fatalf("the rollout stays at %+v", shown)
		}
	}
}

func (n *node) counts(name string) map[model.SkillVerdict]int {
	n.t.Helper()
	return n.await(name, func(r *model.Rollout) bool { return r.State == model.RolloutDone }).Counts
}

func TestAPercentPicksTheSameRunsAndItsRaiseReachesTheRest(t *testing.T) {
	const runs = 600 // more than two batches
	n := withOrders(t, runs)
	n.create(`"name": "real", "percent": 25`)
	quarter := n.counts("real")[model.SkillAdded]
	if quarter < 75 || quarter > 225 { // seven standard deviations
		t.Errorf("25%% of %d runs were %d", runs, quarter)
	}
	n.create(`"name": "trial", "percent": 25, "dryRun": true`)
	if got := n.counts("trial"); len(got) != 1 || got[model.SkillDuplicate] != quarter {
		t.Errorf("another rollout of the skill should pick the same %d runs, but counts %v", quarter, got)
	}
	check(n.Raise(t.Context(), "trial", 100))
	if got := n.counts("trial"); got[model.SkillDuplicate] != quarter || got[model.SkillAdded] != runs-quarter {
		t.Errorf("the raised dry run counts %v", got)
	}
	check(n.Raise(t.Context(), "real", 100))
	if got := n.counts("real"); len(got) != 1 || got[model.SkillAdded] != runs {
		t.Errorf("the raised rollout counts %v", got)
	}
}

func TestARunThatCommitsBehindTheFirstSweepIsFoundLater(t *testing.T) {
	n := withOrders(t, 1)
	n.blind.Store(1)
	n.create(`"name": "r", "includeFuture": true`)
	n.await("r", func(r *model.Rollout) bool { return r.Counts[model.SkillAdded] == 1 })
}

func TestTheStateThatIsShownHoldsForNewRuns(t *testing.T) {
	n := withOrders(t, 0)
	n.create(`"name": "r", "includeFuture": true`)
	n.mute.Store(true)
	if err := n.Pause(t.Context(), "r"); err == nil {
		t.Fatal("the pause should have been cut off before its notice")
	}
	if shown, err := n.Get(t.Context(), "r"); err == nil {
		t.Fatalf("the rollout is shown as %s while new runs still get its skill", shown.State)
	}
	n.mute.Store(false)
	if shown := must(n.Get(t.Context(), "r")); shown.State != model.RolloutPaused {
		t.Fatalf("the rollout is %s", shown.State)
	}
	must(n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "order"}))
	if counts := must(n.Get(t.Context(), "r")).Counts; len(counts) > 0 {
		t.Errorf("a run that started in the pause got the skill: %v", counts)
	}
}

func isDone(r *model.Rollout) bool { return r.State == model.RolloutDone }

func TestADryRunIsMadeReal(t *testing.T) {
	n := withOrders(t, 3)
	n.create(`"name": "r", "dryRun": true`)
	n.await("r", isDone)
	late := must(n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "order"}))
	must(n.Apply(t.Context(), "r"))
	if got := n.await("r", isDone); got.DryRun || got.Counts[model.SkillAdded] != 4 || len(must(view.New(n.parts.Store, n.engine).Skills(t.Context(), late))) != 1 {
		t.Errorf("got %+v", got)
	}
	if _, err := n.Apply(t.Context(), "r"); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("applying it again gives %v", err)
	}
}

func TestAMisfitIsForetoldAndExplained(t *testing.T) {
	n := withOrders(t, 3)
	request := decode[model.RolloutRequest](`{"name": "r", "workflowName": "order", "includeFuture": true,
		"skill": {"id": "risk", "version": 1, "after": "payd", "tasks": [{"name": "check", "taskReferenceName": "check"}]}}`)
	const reason = `workflow order has no task with the reference name "payd"`
	if got := must(n.Review(t.Context(), request)); len(got.Warnings) != 1 || !strings.HasSuffix(got.Warnings[0].Message, reason) {
		t.Errorf("the review is %+v", got)
	}
	must(n.Create(t.Context(), request))
	must(n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "order"}))
	got := n.await("r", func(r *model.Rollout) bool { return r.Counts[model.SkillInvalid] == 4 })
	if want := []model.RolloutReason{{Verdict: model.SkillInvalid, Reason: reason, Count: 4}}; !slices.Equal(got.Reasons, want) {
		t.Errorf("the reasons are %+v", got.Reasons)
	}
	request.WorkflowName = "ordr"
	if got := must(n.Review(t.Context(), request)); len(got.Warnings) != 1 || got.Warnings[0].Path != "workflowName" {
		t.Errorf("the review is %+v", got)
	}
	request.Query = "status ="
	if got := must(n.Review(t.Context(), request)); len(got.Errors) != 1 || got.Errors[0].Path != "query" {
		t.Errorf("the review is %+v", got)
	}
}

// Run is the store's, not the feature's.
func (n *node) Run(ctx context.Context, key state.Key) (*state.Run, error) {
	return n.Store.Run(ctx, key)
}
