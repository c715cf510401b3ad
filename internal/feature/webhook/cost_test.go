package webhook_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// metered is an engine on a store that counts commits and the entries that are read, and whose clock can be put forward.
type metered struct {
	store.Store
	t                    *testing.T
	engine               *engine.Engine
	webhooks             *webhook.Service
	commits, read, ahead atomic.Int64
}

func newMetered(t *testing.T, tasks string) *metered {
	db, err := sqlite.OpenMemory(t.Context())
	must(t, err)
	m := &metered{Store: db, t: t}
	definitions := catalog.New(db, catalog.Options{Now: db.Now, SecretKey: []byte("key")})
	scripts := script.NewPool(script.Options{Timeout: time.Minute})
	options := engine.Options{Store: m, Catalog: definitions, Scripts: scripts, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)), ClockJumps: true}
	m.engine = engine.New(options)
	host := feature.NewHost(m.engine, options)
	m.webhooks = webhook.New(host, event.New(host, event.Options{}), webhook.Options{})
	m.engine.Launch()
	t.Cleanup(func() {
		m.engine.Stop(0)
		scripts.Close()
		must(t, db.Close())
	})
	def := model.NewWorkflowDef()
	must(t, wire.Decode([]byte(`{"name": "order", "tasks": [`+tasks+`]}`), def))
	must(t, definitions.SaveWorkflow(t.Context(), def, false))
	_, err = definitions.CreateWebhook(t.Context(), model.Webhook{
		ID: "bank", Name: "bank", Verifier: model.VerifierHMAC, HeaderKey: "X-Sig", SecretValue: "key", Receivers: map[string]int{"order": 1},
	})
	must(t, err)
	return m
}

func (m *metered) Now() int64 { return m.Store.Now() + m.ahead.Load() }

func (m *metered) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	m.commits.Add(1)
	return m.Store.Commit(ctx, batch)
}

func (m *metered) Entry(ctx context.Context, ref state.EntryRef) (*state.Entry, error) {
	m.read.Add(1)
	return m.Store.Entry(ctx, ref)
}

func (m *metered) FindEntries(ctx context.Context, filter store.EntryFilter) (store.Page[state.Entry], error) {
	page, err := m.Store.FindEntries(ctx, filter)
	m.read.Add(1 + int64(len(page.Hits)))
	return page, err
}

func (m *metered) deliver(secret string, key any) error {
	body := fmt.Sprintf(`{"key": "%v"}`, key)
	_, err := m.webhooks.Deliver(m.t.Context(), "bank", webhook.Delivery{
		Header: http.Header{"X-Sig": {sign(secret, body)}}, Body: func() ([]byte, error) { return []byte(body), nil },
	})
	return err
}

func (m *metered) start(key any) string {
	id, err := m.engine.Start(m.t.Context(), &model.StartWorkflowRequest{Name: "order", Input: fmt.Appendf(nil, `{"key": "%v"}`, key)})
	must(m.t, err)
	return id
}

func (m *metered) pass(id string) {
	_, err := m.engine.Tasks.UpdateByRef(m.t.Context(), id, "gate", model.TaskCompleted, "", nil)
	must(m.t, err)
}

// settles waits until there are so many waits, and none is due.
func (m *metered) settles(waits int) {
	eventually(m.t, waits, func() any {
		page, err := m.Store.FindEntries(m.t.Context(), store.EntryFilter{Kind: state.WebhookWaits, Size: 10_000})
		must(m.t, err)
		for _, entry := range page.Hits {
			if entry.Due != 0 {
				return "one is due"
			}
		}
		return len(page.Hits)
	})
}

func (m *metered) readsAtMost(what string, most int64, act func()) {
	m.t.Helper()
	before := m.read.Load()
	if act(); m.read.Load()-before > most {
		m.t.Errorf("%s read %d entries, and should read at most %d", what, m.read.Load()-before, most)
	}
}

func TestNeitherSideReadsWhatItDoesNotMatch(t *testing.T) {
	t.Parallel()
	const others = 200
	m := newMetered(t, gate+","+waits("paid", `"${workflow.input.key}"`))
	early := m.start("early")
	must(t, m.deliver("key", "early"))
	m.ahead.Add(time.Minute.Milliseconds())
	for i := range others {
		must(t, m.deliver("key", fmt.Sprint("nobody", i)))
	}
	m.readsAtMost("the first task", 30, func() {
		m.pass(early)
		m.settles(0)
	})
	for i := range others {
		m.pass(m.start(i))
	}
	m.settles(others)
	m.readsAtMost("a delivery", 30, func() {
		must(t, m.deliver("key", 7))
		m.settles(others - 1)
	})
}

func TestALoopDoesNotRereadWhatItHasTaken(t *testing.T) {
	t.Parallel()
	const passes = 300
	m := newMetered(t, gate+`, {"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "loopCondition": "true",
		"loopOver": [`+waits("tick", `"a"`)+`]}`)
	id := m.start("a")
	for range passes {
		must(t, m.deliver("key", "a"))
	}
	m.ahead.Add(time.Minute.Milliseconds())
	m.readsAtMost("the loop", 40*passes, func() {
		m.pass(id)
		m.settles(1)
	})
	run, err := m.engine.Runs.Header(t.Context(), id)
	must(t, err)
	equal(t, "the attempts", run.LastTask, 2+passes+1)
}

func TestAnUnsignedFloodWritesNothing(t *testing.T) {
	t.Parallel()
	m := newMetered(t, gate)
	m.readsAtMost("the flood", 0, func() {
		for range 100 {
			equal(t, "it is unverified", errors.Is(m.deliver("wrong", 1), fault.ErrUnverified), true)
		}
	})
	equal(t, "the commits", m.commits.Load(), 0)
}
