package decider

import (
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// operator is the behaviour of one kind of task. Retries, optional, permissive and skip are not its concern.
type operator interface {
	// input resolves a new attempt's input.
	input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object
	// open takes a SCHEDULED attempt, new or reset, to its first state. It may stage more attempts, but sends nothing.
	open(d *Decision, t *state.Task, node *plan.Node)
	// act is called when the agenda comes to an open attempt.
	act(d *Decision, t *state.Task, node *plan.Node)
}

var operators = map[string]operator{
	model.TypeSimple:          workerTask{},
	model.TypeDynamic:         workerTask{},
	model.TypeEvent:           eventTask{},
	model.TypeSwitch:          switchOperator{},
	model.TypeDecision:        decisionOperator{},
	model.TypeForkJoin:        forkOperator{},
	model.TypeForkJoinDynamic: dynamicFork{},
	model.TypeJoin:            joinOperator{},
	model.TypeExclusiveJoin:   exclusiveJoin{},
	model.TypeDoWhile:         loopOperator{},
	model.TypeForEach:         forEach{},
	model.TypeDAG:             dagOperator{},
	model.TypeSkill:           skillOperator{},
	model.TypeSubWorkflow:     subWorkflow{},
	model.TypeStartWorkflow:   startWorkflow{},
	model.TypeWait:            waitTask{},
	model.TypeHuman:           humanTask{},
	model.TypePull:            pullTask{},
	model.TypeAwaitWorkflow:   awaitWorkflow{},
	model.TypeWaitForWebhook:  waitForWebhook{},
	model.TypeAgentStep:       agentStep{},
	model.TypeAgent:           agentCall{},
	model.TypeCancelAgent:     agentCall{},
	model.TypeSetVariable:     setVariable{},
	model.TypeTerminate:       terminateTask{},
	model.TypeNoop:            noopTask{},
	model.TypeInline:          scriptTask{},
	model.TypeLambda:          scriptTask{},
	model.TypeJQ:              scriptTask{},
}

func operatorOf(node *plan.Node) operator {
	if node.Class == kind.Outgoing {
		return calledTask{}
	}
	return operators[node.Kind]
}

// ordinary has the defaults: its input is its parameters, and it acts as soon as it is due.
type ordinary struct{}

func (ordinary) input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object {
	return d.expressions.parameters(t, node)
}

func (ordinary) open(d *Decision, t *state.Task, _ *plan.Node) {
	if !t.Delayed {
		d.agenda.add(t)
	}
}

func (ordinary) act(*Decision, *state.Task, *plan.Node) {}

// waiter is an operator that is IN_PROGRESS from the start, and looks again whenever it is woken.
type waiter struct{ ordinary }

func (waiter) open(d *Decision, t *state.Task, _ *plan.Node) {
	d.running(t)
	d.agenda.add(t)
}

type noopTask struct{ ordinary }

func (noopTask) input(*Decision, *state.Task, *plan.Node) *jsonv.Object { return jsonv.NewObject() }

func (noopTask) act(d *Decision, t *state.Task, _ *plan.Node) { d.succeed(t, nil) }

// kinds is the version of the table that the run began under. Tasks that join it later see no newer type.
func (d *Decision) kinds() kind.Version { return d.Plan(d.run.Plan).Kinds }
