package engine

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/calls"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// maxSteps is enough for large transactions, and few enough that a client's step soon gets past them.
const maxSteps = 512

// Slots bound the work that a node does of its own accord. Its engines share them, between namespaces first and then
// between fairness keys.
type Slots struct {
	// steps are for those that deadlines and messages set off. A client's own step needs none.
	steps *fair.Slots
	calls *calls.Slots
}

// NewSlots returns a node's slots. A size other than 0 is for tests: there are then that many of each kind.
func NewSlots(size int) *Slots {
	return &Slots{steps: fair.NewReserving(cmp.Or(size, maxSteps)), calls: calls.NewSlots(cmp.Or(size, outbound.MaxCalls()))}
}

// CallsUnderWay counts the outgoing calls that the engine is making.
func (e *Engine) CallsUnderWay() int { return len(e.calls.UnderWay()) }

// inTurn calls step once a key has a slot, which may be at once. It must not block, and must see to it that release is called.
func (m *mailboxes) inTurn(key state.FairKey, step func(release func())) {
	party := fair.Party{Namespace: m.namespace, Key: int64(key)}
	m.background.add()
	m.steps.Take(party, func() {
		defer m.background.done()
		step(func() { m.steps.Release(party) })
	})
}

// awaitTurn is inTurn for a caller that may wait.
func (m *mailboxes) awaitTurn(key state.FairKey) (release func()) {
	granted := newSignal()
	m.inTurn(key, func(own func()) {
		release = own
		granted.fire()
	})
	m.await(granted)
	return release
}

// postInTurn is postInternal for a job of which there may be very many.
func (m *mailboxes) postInTurn(key state.FairKey, run state.Key, j *job, cascades groups, done func(error)) {
	cascades.add()
	m.inTurn(key, func(release func()) {
		defer cascades.done()
		m.postInternal(run, j, cascades, func(err error) {
			release()
			done(err)
		})
	})
}

// namespaceScripts runs scripts in a namespace's turn, under the key that their context names.
type namespaceScripts struct {
	scripts   Evaluator
	namespace string
}

func (s namespaceScripts) in(ctx context.Context) context.Context {
	return fair.WithParty(ctx, fair.Party{Namespace: s.namespace, Key: fair.PartyIn(ctx).Key})
}

func (s namespaceScripts) Eval(ctx context.Context, request eval.Request) (jsonv.Raw, error) {
	return s.scripts.Eval(s.in(ctx), request)
}

func (s namespaceScripts) Detach(ctx context.Context, request eval.Request) (eval.Request, error) {
	return s.scripts.Detach(s.in(ctx), request)
}

func withKey(ctx context.Context, key state.FairKey) context.Context {
	return fair.WithParty(ctx, fair.Party{Key: int64(key)})
}
