package decider

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// eventTask publishes its output: through the outbox, or from a queue if a broker must take it.
type eventTask struct{}

func (eventTask) input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object {
	input := d.expressions.parameters(t, node)
	what := "the sink of task " + t.Ref
	sink := expr.Text(d.expressions.expand(expr.Compile(model.Value(node.Task.Sink)), t, t.ID(), what))
	input.Set("sink", expr.Text(d.expressions.expandAgain(sink, t, what))) // one that comes from the input may itself be an expression
	input.Set("asyncComplete", node.Task.AsyncComplete)
	return input
}

func (eventTask) open(d *Decision, t *state.Task, _ *plan.Node) {
	name := text(d.Open(t.Input), "sink")
	provider, destination := eventname.Split(name)
	switch {
	case name == eventname.Internal:
		name = eventname.Internal + ":" + d.run.Name + ":" + t.Name()
	case provider == eventname.Internal:
		name = eventname.Internal + ":" + d.run.Name + ":" + destination
	case slices.Contains(eventname.Brokers, provider):
		t.Provider = provider
	default:
		d.fail(t, model.TaskFailed, fmt.Sprintf("Invalid / Unsupported sink specified: %.200s", name))
		return
	}
	origin := jsonv.Encode(jsonv.NewObject(
		"workflowInstanceId", d.run.ID, "workflowType", d.run.Name, "workflowVersion", number(d.run.Version),
		"correlationId", jsonv.OrNull(d.run.CorrelationID), "taskToDomain", render.TextMap(d.run.Domains)))
	// A broker gets the output with its secrets filled in.
	event := d.payloads.object(t.Input).SetAll(jsonv.Raw(expr.Disarm(origin, expr.AnySecret)))
	event.Set("event_produced", name)
	t.Output = d.payloads.encode(event, "the event of task "+t.Name())
	if t.Provider == "" && !t.Delayed {
		d.agenda.add(t)
	}
}

func (eventTask) act(d *Decision, t *state.Task, node *plan.Node) {
	if t.Provider != "" || t.Called {
		return
	}
	event := EventOf(t, d.Open(t.Output), &d.run)
	event.After, d.run.LastEvent = d.run.LastEvent, d.run.LastMessage+1
	d.send(&state.Message{Event: event})
	d.running(t)
	if t.Called = node.Task.AsyncComplete; !t.Called {
		d.finish(t, model.TaskCompleted)
	}
}

// EventOf returns what an EVENT attempt with the given output publishes.
func EventOf(t *state.Task, output *jsonv.Doc, run *state.Run) *state.Event {
	return &state.Event{
		Name: text(output, "event_produced"), ID: t.EventID(), Payload: output.Bytes(), Depth: run.Origin.EventDepth + 1, Masked: run.Masked, Trace: t.Span(),
		From: run.Key,
	}
}
