package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
)

// storedRun is a render.Source that reads a run from the store piece by piece.
type storedRun struct {
	e   *Engine
	ctx context.Context
	key state.Key
}

// readError unwinds a failed read, since render.Source has no way to return one.
type readError struct{ error }

// read calls use with the run's source, and returns the first error of the store.
func (e *Engine) read(ctx context.Context, key state.Key, use func(*storedRun)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case readError:
			err = cause.error
		case render.TooLarge:
			err = fault.New(fault.ErrTooLarge, "%w", cause)
		default:
			panic(cause)
		}
	}()
	use(&storedRun{e, ctx, key})
	return nil
}

func loaded[T any](value T, err error) T {
	if err != nil {
		panic(readError{err})
	}
	return value
}

func (s *storedRun) Select(selection state.Select) []*state.Task {
	return loaded(s.e.Store.Tasks(s.ctx, s.key, selection))
}

func (s *storedRun) Open(payload state.Payload) *jsonv.Doc {
	if payload.Loaded() {
		return jsonv.NewDoc(payload.Data)
	}
	return loaded(s.e.blob(s.ctx, s.key, payload.Blob))
}

func (s *storedRun) Plan(hash string) *plan.Plan { return loaded(s.e.plan(s.ctx, hash)) }

// reveal returns a record's payload with the present values of its secrets.
func (s *storedRun) reveal(t *state.Task, payload state.Payload) *render.Revealed {
	input := s.Open(payload)
	if !render.MentionsSecrets(input.Bytes()) {
		return &render.Revealed{Input: input}
	}
	run, view := loaded(s.e.Store.Run(s.ctx, s.key)), loaded(s.e.Catalog.Fresh(s.ctx))
	return render.Reveal(input, render.Grants(s, run, t), func(name string) (string, bool) {
		value, found, err := view.Secret(s.ctx, name)
		return loaded(value, err), found
	})
}
