package decider

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

type noopTask struct{ ordinary }

func (noopTask) input(*Decision, *state.Task, *plan.Node) *jsonv.Object { return jsonv.NewObject() }

func (noopTask) act(d *Decision, t *state.Task, _ *plan.Node) { d.succeed(t, nil) }
