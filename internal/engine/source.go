package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

// SmallRun is how many attempts a read may take without giving way to the engine's own.
const SmallRun = 256

// storedRun is a graph.Source that reads a run from the store piece by piece.
type storedRun struct {
	runs *Runs
	ctx  context.Context
	key  state.Key
}

// Source reads a run from the store as it is asked. Use it only under graph.Catch.
func (r *Runs) Source(ctx context.Context, key state.Key) graph.Source {
	return &storedRun{r, ctx, key}
}

// Read calls use with a run's Source, and returns the store's first error.
func (r *Runs) Read(ctx context.Context, key state.Key, use func(graph.Source)) error {
	return graph.Catch(nil, func() { use(r.Source(ctx, key)) })
}

// Reveal returns an attempt's payload with the present values of its secrets.
func (r *Runs) Reveal(ctx context.Context, t *state.Task, payload state.Payload) (revealed *render.Revealed, err error) {
	err = graph.Catch(nil, func() {
		revealed = (&storedRun{r, ctx, t.Run}).reveal(t, payload)
		revealed.Masked = t.Masked
	})
	return revealed, err
}

func (s *storedRun) Select(selection state.Select) []*state.Task {
	ctx := s.ctx
	if mayBeLarge(selection) {
		ctx = store.LowPriority(ctx)
	}
	return graph.Must(s.runs.store.Tasks(ctx, s.key, selection))
}

// mayBeLarge reports whether a selection may read, or look through, many attempts.
func mayBeLarge(s state.Select) bool {
	switch {
	case s.Numbers != nil:
		return len(s.Numbers) > SmallRun
	case s.InPass && s.Refs != nil:
		return false
	case s.Fork != 0 || s.Statuses != nil || s.Under && s.Refs == nil:
		return true
	}
	return s.Limit == 0 || s.Limit > SmallRun
}

func (s *storedRun) Open(payload state.Payload) *jsonv.Doc {
	if payload.Loaded() {
		return jsonv.NewDoc(payload.Data)
	}
	return graph.Must(s.runs.blob(s.ctx, s.key, payload.Blob))
}

func (s *storedRun) Plan(hash string) *plan.Plan { return graph.Must(s.runs.plans.ByHash(s.ctx, hash)) }

// variable reads a secret or an environment value. It aborts with a *decider.WithheldError if the server has one that is not granted.
func (s *storedRun) variable(read func(context.Context, string) (string, bool, error), among *catalog.Variables, name string) (string, bool) {
	value, found, err := read(s.ctx, name)
	if !graph.Must(found, err) {
		if refusal := among.Withheld(name); refusal != nil {
			graph.Abort(&decider.WithheldError{Refusal: refusal})
		}
	}
	return value, found
}

func (s *storedRun) reveal(t *state.Task, payload state.Payload) *render.Revealed {
	input := s.Open(payload)
	if !render.MentionsSecrets(input.Bytes()) {
		return &render.Revealed{Input: input}
	}
	run, view := graph.Must(s.runs.store.Run(s.ctx, s.key)), graph.Must(s.runs.catalog.Fresh(s.ctx))
	secret := func(name string) (string, bool) { return s.variable(view.Secret, &s.runs.catalog.Secrets, name) }
	grants := graph.Grants(s, run, t)
	if byInput := graph.PromptGrants(graph.NodeOf(s, t), grants); byInput != nil {
		return render.RevealMembers(input, byInput, secret)
	}
	return render.Reveal(input, grants, secret)
}
