package engine

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// logFailure reports background work that failed. It is tried again when its row falls due.
func (e *Engine) logFailure(what string, run state.Key, err error) {
	e.logFailureAt(what, state.TaskAddress{Run: run}, err)
}

// logFailureAt is logFailure for work on one record, or on the run if N is 0.
func (e *Engine) logFailureAt(what string, at state.TaskAddress, err error) {
	if err == nil || errors.Is(err, fault.ErrUnavailable) || e.life.Err() != nil {
		return
	}
	var attrs []any
	if run, unread := e.Store.Run(e.life, at.Run); unread == nil {
		attrs = run.LogAttrs()
	} else if at.Run != 0 {
		attrs = []any{"runKey", int64(at.Run)}
	}
	if at.N != 0 {
		attrs = append(attrs, "taskId", at.ID())
	}
	e.Logger.Error(what+" failed and will be tried again", append(attrs, "error", err)...)
}
