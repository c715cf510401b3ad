package validate

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/model"
)

// Warning is a likely mistake, at a JSON path, in a document that is not refused for it.
type Warning = model.ValidationError

var evaluators = []string{"value-param", "javascript", "graaljs", "python"}

// Warnings lists the likely mistakes in def that Workflow lets through.
func Warnings(def *model.WorkflowDef, options Options) []Warning {
	var r report
	outlineOf(def, nil, options).warn(&r, false)
	return r.warnings()
}

// TaskDefWarnings lists the likely mistakes in def that TaskDef lets through.
func TaskDefWarnings(def *model.TaskDef, options Options) []Warning {
	var r report
	r.schemas(nil, def.InputSchema, def.OutputSchema, def.EnforceSchema, options)
	return r.warnings()
}

func (r *report) warnings() []Warning {
	return slice.Map(r.found, func(found fault.Violation) Warning { return Warning{Path: found.Path, Message: found.Message} })
}

// warn also applies the rules of refuse to the tasks which that one spares.
func (o *outline) warn(r *report, inline bool) {
	if inline {
		o.checkHeader(r)
	}
	for _, s := range o.steps {
		if inline || s.loop != nil {
			o.checkTask(r, s)
		}
		if inline || s.parent != nil {
			o.checkExpressions(r, s.at.field("inputParameters"), s.task.InputParameters, o.dynamic)
		}
		o.warnOfReads(r, s.at.field("inputParameters"), s.task.InputParameters, s)
		o.warnOfScripts(r, s)
		o.warnOfCall(r, s)
		o.warnOfRequest(r, s)
		o.warnOfAwait(r, s)
		o.warnOfHuman(r, s)
		o.warnOfTask(r, s)
		if child := o.inline(s); child != nil {
			child.warn(r, true)
		}
	}
	o.checkExpressions(r, o.at.field("outputParameters"), o.def.OutputParameters, o.dynamic)
	o.warnOfReads(r, o.at.field("outputParameters"), o.def.OutputParameters, nil)
	o.warnOfWorkflowName(r, o.at, "failureWorkflow", "failureWorkflowVersion", model.Value(o.def.FailureWorkflow), model.Value(o.def.FailureWorkflowVersion))
	r.schemas(o.at, o.def.InputSchema, o.def.OutputSchema, o.def.EnforceSchema, o.options)
	r.storedOnly(o.at.field("cacheConfig"), o.def.CacheConfig != nil)
	r.storedOnly(o.at.field("workflowStatusListenerSink"), model.Value(o.def.WorkflowStatusListenerSink) != "")
}

func (o *outline) warnOfTask(r *report, s *step) {
	task := s.task
	switch task.Type {
	case model.TypeForkJoin, model.TypeForkJoinDynamic:
		r.need(s.neighbourType(1) == model.TypeJoin, s.at, "no JOIN follows this fork, so a run that reaches it fails")
	case model.TypeJoin:
		o.warnOfJoin(r, s)
	case model.TypeExclusiveJoin:
		r.need(len(task.JoinOn)+len(task.DefaultExclusiveJoinTask) > 0, s.at.field("joinOn"), "is empty, so this join waits forever")
		o.warnOfUnreachable(r, s, "joinOn", task.JoinOn)
		o.warnOfUnreachable(r, s, "defaultExclusiveJoinTask", task.DefaultExclusiveJoinTask)
	}
	if task.Type != model.TypeSimple && s.kind.Class == kind.Worker {
		r.add(s.at.field("type"), "the server does not run %.80q tasks itself, so this one needs a worker that polls for that type", task.Type)
	}
	if at, name := o.evaluator(s); name != "" && !strings.Contains(name, "${") && !slices.Contains(evaluators, name) {
		r.add(at, "%.80q is not an evaluator; use one of %s", name, strings.Join(evaluators, ", "))
	}
	if def := task.TaskDefinition; def != nil {
		r.schemas(s.at.field("taskDefinition"), def.InputSchema, def.OutputSchema, def.EnforceSchema, o.options)
	}
	r.storedOnly(s.at.field("cacheConfig"), task.CacheConfig != nil)
	r.storedOnly(s.at.field("onStateChange"), len(task.OnStateChange) > 0)
	r.storedOnly(s.at.field("subWorkflowParam").field("idempotencyKey"), model.Value(model.Value(task.SubWorkflowParam).IdempotencyKey) != "")
}

func (o *outline) warnOfJoin(r *report, s *step) {
	if s.neighbourType(-1) == model.TypeForkJoinDynamic { // it joins whatever was forked
		return
	}
	r.need(len(s.task.JoinOn) > 0, s.at.field("joinOn"), "is empty, so this JOIN completes at once and waits for no branch")
	o.warnOfUnreachable(r, s, "joinOn", s.task.JoinOn)
	for i, ref := range s.task.JoinOn {
		if target := o.byRef[ref]; target != nil && mayPrecede(target, s) && inAnotherCase(target, s) {
			r.add(s.at.field("joinOn").index(i), "%.80q is inside a case, so this JOIN waits forever when another case is chosen", ref)
		}
	}
}

func (o *outline) warnOfUnreachable(r *report, s *step, key string, refs []string) {
	for i, ref := range refs {
		switch target := o.byRef[ref]; {
		case target == nil && !o.dynamic:
			r.add(s.at.field(key).index(i), "no task has the taskReferenceName %.80q", ref)
		case target != nil && (target == s || !mayPrecede(target, s)):
			r.add(s.at.field(key).index(i), "%.80q can never have run by this join", ref)
		}
	}
}

// inAnotherCase reports whether target depends on a switch that the join does not.
func inAnotherCase(target, join *step) bool {
	top, _ := meet(target, join)
	for ; target != top; target = target.parent {
		if target.parent.kind.Is(kind.Switch) {
			return true
		}
	}
	return false
}

func (r *report) storedOnly(at *path, given bool) { r.need(!given, at, "is stored, but has no effect") }
