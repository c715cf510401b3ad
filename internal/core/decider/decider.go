package decider

import (
	"cmp"
	"time"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// World is all that a decision may know besides its run's header.
type World interface {
	// Tasks, Items and Blob read the run as it is stored.
	Tasks(selection state.Select) ([]*state.Task, error)
	Items(selection state.RunItemSelect) ([]state.RunItem, error)
	Blob(id int64) (*jsonv.Doc, error)
	Plan(hash string) (*plan.Plan, error)
	// Shape freezes a task that is made up at run time, and sees that its plan is stored with the Change.
	Shape(task *model.WorkflowTask, kinds kind.Version) (*plan.Plan, error)
	// StorePlan sees that a plan is stored with the Change, and returns it as Plan will.
	StorePlan(p *plan.Plan) (*plan.Plan, error)
	TaskDef(name string) (*model.TaskDef, error)
	Env(name string) (string, bool, error)
	Secret(name string) (string, bool, error)
	// ServerVariable answers only for the variables that the operator has allowed.
	// It and Env fail with a fault.ErrInvalid for a variable of the server that the namespace is not granted.
	ServerVariable(name string) (string, bool, error)
	// CheckSecret does that for a secret, without reading it.
	CheckSecret(name string) error
	// Polled reports whether a worker has asked for a task type in a domain since the given time.
	Polled(taskType, domain string, since int64) (bool, error)
	// PausedUntil returns when a task type's queues were last resumed: 0 if never, and the end of time while they are paused.
	PausedUntil(taskType string) (int64, error)
	// Eval fails with a *eval.Error when the script is at fault.
	Eval(request eval.Request) (jsonv.Raw, error)
	// TryEval is Eval, but may fail with ErrSlowScript rather than wait.
	TryEval(request eval.Request) (jsonv.Raw, error)
	// OutOfTime reports whether evaluations have taken so long that the decision should be committed now.
	OutOfTime() bool
}

// Conditions are the circumstances of a decision.
type Conditions struct {
	Now int64
	// Recovered is when the node last started or got its store back. Workers could not report before then.
	Recovered int64
	// Zone is for a WAIT whose time names none.
	Zone *time.Location
	// Steps is how much work one decision takes on; the rest stays on the run's agenda. 0 is the default.
	Steps int
	// StopAt, unless 0, is the Round that the decision leaves on the agenda, with all that follow.
	StopAt int
	// WatchTasks makes tasks' changes transitions too.
	WatchTasks bool
	Limits     limit.Limits
	// Mocked, unless nil, reports whether a test gives the result of an attempt that would start a run or publish.
	Mocked func(t *state.Task) bool
	// Namespace is the run's own.
	Namespace string
	// AdminOnlyIn, unless nil, names what in a payload only an admin may send, or returns "". It goes by the payload alone.
	AdminOnlyIn func(payload []byte) string
	// Definition, unless nil, finds the workflow that a sub-workflow would run, or nil. No namespace is the run's own, and version 0 the latest.
	Definition func(namespace, name string, version int) (*model.WorkflowDef, error)
}

// Limits that protect a node from one run.
const (
	defaultSteps = 2000
	// MaxPayloadBytes bounds any one input or output.
	MaxPayloadBytes = 64 << 20
	// A decision stops taking on work after budgetBytes of payloads. One step cannot stop, so it fails past maxStepBytes.
	budgetBytes  = 8 << 20
	maxStepBytes = 256 << 20
	// budgetEffort is in the steps of expressions.
	budgetEffort = 5_000_000
)

// Command is something that happens to a run. Its exported fields include its results.
type Command interface {
	// apply returns an error only before it has changed anything.
	apply(d *Decision) error
}

// Decision is a Change in the making.
type Decision struct {
	Conditions
	world  World
	before *state.Run
	run    state.Run
	change state.Change

	// These lay the decision's writes over what is stored.
	attempts attempts
	items    runItems
	tags     tags
	payloads payloads

	agenda agenda
	budget budget

	boundaries  boundaries
	children    children
	deadlines   deadlines
	early       earlyResults
	expressions expressions
	forks       forks
	inbox       inbox
	reopening   reopening
	skills      skills
	undoing     undoing
	upgrades    upgrades
	variables   variables

	// actor is who sent the command that is being applied. What follows from a command is nobody's.
	actor *state.Actor
	// reportDue is true when the parent must hear the run's status.
	reportDue bool
	// slotMode is how a new run asks for a slot under its rate limit.
	slotMode    state.SlotMode
	transitions []Transition
}

// New begins a decision about a stored run, or about one that Begin will create if run is nil.
func New(run *state.Run, world World, conditions Conditions) *Decision {
	d := &Decision{Conditions: conditions, world: world, before: run}
	d.attempts.d, d.items.d, d.payloads.d, d.agenda.d, d.budget.d = d, d, d, d, d
	d.boundaries.d, d.children.d, d.deadlines.d, d.early.d, d.expressions.d = d, d, d, d, d
	d.forks.d, d.inbox.d, d.reopening.d, d.upgrades.d, d.variables.d = d, d, d, d, d
	d.skills, d.undoing = skills{d, &d.run.Skills}, undoing{d: d, RunUndo: &d.run.Undo}
	d.Limits, d.Steps = d.Limits.OrDefaults(), cmp.Or(d.Steps, defaultSteps)
	if run != nil {
		d.run = *run
		d.Now = max(d.Now, run.Clock)
	}
	return d
}

// DirtyError is the failure of a command that may have changed things. Its Decision must be thrown away.
type DirtyError struct{ Cause error }

func (e *DirtyError) Error() string { return e.Cause.Error() }
func (e *DirtyError) Unwrap() error { return e.Cause }

// Apply carries out a command and then whatever is pending, as far as the budget goes.
// After any error but a *DirtyError, the decision is as it was.
func (d *Decision) Apply(command Command) error {
	var refused error
	err := guard(func() {
		if refused = command.apply(d); refused == nil {
			d.advance()
		}
	})
	return cmp.Or(err, refused)
}

// Run returns the header as the commands so far have left it.
func (d *Decision) Run() *state.Run { return &d.run }

func (d *Decision) ended() bool { return d.run.Status.Terminal() }

// closed reports whether the run has ended in a way that no retry is expected to undo.
func (d *Decision) closed() bool {
	return d.run.Status == model.WorkflowCompleted || d.run.Status == model.WorkflowTerminated
}
