package engine

import (
	"context"
	"iter"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
)

// storedRun is a graph.Source that reads a run from the store piece by piece.
type storedRun struct {
	e   *Engine
	ctx context.Context
	key state.Key
}

// read calls use with the run's source, and returns the first error of the store.
func (e *Engine) read(ctx context.Context, key state.Key, use func(*storedRun)) error {
	return graph.Catch(nil, func() { use(&storedRun{e, ctx, key}) })
}

func (s *storedRun) Select(selection state.Select) []*state.Task {
	ctx := s.ctx
	if mayBeLarge(selection) {
		ctx = store.Aside(ctx)
	}
	return graph.Must(s.e.Store.Tasks(ctx, s.key, selection))
}

// mayBeLarge reports whether a selection may read, or look through, many records.
func mayBeLarge(s state.Select) bool {
	switch {
	case s.Numbers != nil:
		return len(s.Numbers) > smallRunRecords
	case s.InPass && s.Refs != nil:
		return false
	case s.Fork != 0 || s.Statuses != nil || s.Under && s.Refs == nil:
		return true
	}
	return s.Limit == 0 || s.Limit > smallRunRecords
}

// paged yields a selection in the order of N, and holds only a page of it at a time.
func (s *storedRun) paged(selection state.Select) iter.Seq[*state.Task] {
	return func(yield func(*state.Task) bool) {
		for selection.Limit = smallRunRecords; ; {
			page := s.Select(selection)
			for _, t := range page {
				if !yield(t) {
					return
				}
				selection.After = t.N
			}
			if len(page) < selection.Limit {
				return
			}
		}
	}
}

func (s *storedRun) Open(payload state.Payload) *jsonv.Doc {
	if payload.Loaded() {
		return jsonv.NewDoc(payload.Data)
	}
	return graph.Must(s.e.blob(s.ctx, s.key, payload.Blob))
}

func (s *storedRun) Plan(hash string) *plan.Plan { return graph.Must(s.e.plan(s.ctx, hash)) }

// reveal returns a record's payload with the present values of its secrets.
func (s *storedRun) reveal(t *state.Task, payload state.Payload) *render.Revealed {
	input := s.Open(payload)
	if !render.MentionsSecrets(input.Bytes()) {
		return &render.Revealed{Input: input}
	}
	run, view := graph.Must(s.e.Store.Run(s.ctx, s.key)), graph.Must(s.e.Catalog.Fresh(s.ctx))
	return render.Reveal(input, graph.Grants(s, run, t), func(name string) (string, bool) {
		value, found, err := view.Secret(s.ctx, name)
		return graph.Must(value, err), found
	})
}
