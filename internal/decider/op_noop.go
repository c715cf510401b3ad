package decider

import (
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/state"
)

type noopTask struct{ ordinary }

func (noopTask) input(*Decision, *state.Task, *plan.Node) *jsonv.Object { return jsonv.NewObject() }

func (noopTask) act(d *Decision, t *state.Task, _ *plan.Node) { d.succeed(t, nil) }
