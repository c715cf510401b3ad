package schedule

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	hour = int64(3600 * 1000)
	day  = 24 * hour
	// midnight begins 1 January 2040, in UTC.
	midnight = int64(2208988800000)
)

// clock is an engine.Runtime whose time stands still until a test moves it.
type clock struct{ now atomic.Int64 }

func (c *clock) Now() int64   { return c.now.Load() }
func (*clock) Go(task func()) { go task() }
func (*clock) Uint64() uint64 { return rand.Uint64() }

func (c *clock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	var early <-chan time.Time
	if timeout != 0 { // the engine's loops look at the clock again when they wake
		early = time.After(min(timeout, 20*time.Millisecond))
	}
	select {
	case <-signal:
		return true
	case <-ctx.Done():
	case <-early:
	}
	return false
}

// node is a real engine and scheduler on SQLite. Its workflow "job" stays open until it is terminated.
type node struct {
	*Scheduler
	clock
	t      *testing.T
	store  store.Store
	engine *engine.Engine
	parts  engine.Options
}

func launch(t *testing.T) *node {
	t.Parallel()
	opened, err := sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
	n := &node{t: t, store: opened}
	n.ok(err)
	n.moveTo(midnight + 1)
	n.boot()
	t.Cleanup(func() {
		n.engine.Stop(0)
		n.ok(opened.Close())
	})
	n.define(`"version": 1`)
	return n
}

// define stores the workflow "job" with some more fields.
func (n *node) define(fields string) {
	n.t.Helper()
	var job model.WorkflowDef
	n.ok(wire.Decode([]byte(`{"name": "job", "tasks": [{"name": "work", "taskReferenceName": "work"}], `+fields+`}`), &job))
	n.ok(n.parts.Catalog.SaveWorkflow(n.t.Context(), &job, true))
}

func (n *node) boot() {
	definitions := catalog.New(n.store, catalog.Options{Now: n.Now})
	scripts := script.NewPool(script.Options{})
	n.t.Cleanup(scripts.Close)
	n.parts = engine.Options{Store: n.store, Catalog: definitions, Scripts: scripts, Runtime: &n.clock, ClockJumps: true}
	n.engine = engine.New(n.parts)
	n.Scheduler = New(feature.NewHost(n.engine, n.parts))
	n.engine.Launch()
	n.host.Launch(n.Scheduler)
}

func (n *node) moveTo(millis int64) { n.now.Store(millis) }

func (n *node) ok(err error) {
	n.t.Helper()
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *node) equal(what string, got, want any) {
	n.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		n.t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (n *node) await(what string, get func() any, want any) {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); fmt.Sprint(get()) != fmt.Sprint(want); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			n.equal(what, get(), want)
		}
	}
}

// save stores the hourly schedule "s" of "job", with some fields replaced.
func (n *node) save(fields string) {
	n.t.Helper()
	var schedule model.Schedule
	n.ok(wire.Decode([]byte(`{"name": "s", "cronExpression": "@hourly", "startWorkflowRequest": {"name": "job"}, `+fields+`}`), &schedule))
	_, err := n.Save(n.t.Context(), &schedule)
	n.ok(err)
}

func (n *node) executions() []*model.ScheduleExecution {
	n.t.Helper()
	page, err := n.Executions(n.t.Context(), view.Search{Sort: "scheduledTime", Size: 1000})
	n.ok(err)
	return page.Results
}

// summary writes each execution as its slot's hour, counted from midnight, and the first letter of its state.
func summary(executions []*model.ScheduleExecution) string {
	var words []string
	for _, x := range executions {
		words = append(words, fmt.Sprintf("%d%.1s", (x.ScheduledTime-midnight)/hour, x.State))
	}
	return strings.Join(words, " ")
}

// sees waits until nothing is due and the executions are as wanted.
func (n *node) sees(want string) {
	n.t.Helper()
	n.await("the executions", func() any {
		if row, err := n.table.Load(n.t.Context(), n.table.Ref("s")); err != nil || row.Entry.Due != 0 && row.write().Due <= n.Now() {
			return "a schedule that is still due"
		}
		return summary(n.executions())
	}, want)
}

func (n *node) at(hours int64, want string) {
	n.t.Helper()
	n.moveTo(midnight + hours*hour)
	n.sees(want)
}

func (n *node) count(kind state.EntryKind) any {
	page, err := n.store.FindEntries(n.t.Context(), store.EntryFilter{Kind: kind, Count: true})
	n.ok(err)
	return page.Total
}

func (n *node) runOf(execution int) string { return n.executions()[execution].WorkflowID }

func (n *node) end(execution int) {
	n.t.Helper()
	n.ok(n.engine.Terminate(n.t.Context(), n.runOf(execution), "", false))
}

func (n *node) openRuns() []string {
	ids, err := view.New(n.parts.Store, n.engine).Running(n.t.Context(), "job", 1, 0, 0)
	n.ok(err)
	return ids
}

func (n *node) backfill(fromHour, toHour int64) string {
	n.t.Helper()
	fired, err := n.Backfill(n.t.Context(), "s", model.BackfillRequest{From: midnight + fromHour*hour, To: midnight + toHour*hour})
	n.ok(err)
	return summary(fired)
}
