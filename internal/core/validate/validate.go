// Package validate finds what is wrong with definitions and start requests.
//
// A violation refuses a document, and all are reported at once, each at its
// JSON path. A warning is about a document that registers, yet is unlikely to
// do what its author means. Nothing here runs a script or contacts an address.
// The rules of each task type are in package kind; those between tasks, and those of other documents, are here.
package validate

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/model"
)

// MaxPriority is the highest priority of a run.
const MaxPriority = 99

const pythonOff = "the python evaluator is off: start the server with --python and the path of an interpreter"

// Options is what the rules need to know of the server. Any function may be nil.
type Options struct {
	// TaskDef returns the registered task definition, or nil.
	TaskDef func(name string) *model.TaskDef
	// CheckScript reports a JavaScript syntax error.
	CheckScript func(source string) error
	// CheckSchema reports why a JSON Schema does not compile.
	CheckSchema func(schema string) error
	// ReviewScript reports on a script or query without running it.
	ReviewScript func(language eval.Language, source string) eval.Review
	// HasWorkflow reports whether a workflow is known, in any version if that is nil.
	HasWorkflow func(name string, version *int) bool
	// LatestWorkflow returns the highest version of a workflow, or nil.
	LatestWorkflow func(name string) *model.WorkflowDef
	// Workflows are the definitions against which HandlerWarnings checks names.
	Workflows []*model.WorkflowDef
	// Sinks are the events that something other than a workflow is known to emit.
	Sinks []string
	// MaxDepth is --max-definition-depth, or 0 for its default.
	MaxDepth int
	// Python is true if the operator has named an interpreter.
	Python bool
	// ServerVariable reports whether ${name} is a variable of the server's environment.
	ServerVariable func(name string) bool
	// Grants are the namespace's.
	Grants grant.Set
	// OlderKinds are the types that every node knows while an upgrade is under way, or else 0.
	OlderKinds kind.Version
}

// Workflow lists the reasons to refuse def.
func Workflow(def *model.WorkflowDef, options Options) fault.Violations {
	var r report
	outlineOf(def, nil, options).refuse(&r)
	return r.found
}

// StartRequest lists the reasons to refuse request, and the definition in it.
func StartRequest(request *model.StartWorkflowRequest, options Options) fault.Violations {
	var r report
	r.need(request.Name != "", field("name"), "the name of a workflow is required, even with a workflowDef")
	if request.Priority < 0 || request.Priority > MaxPriority {
		r.addValue(field("priority"), strconv.Itoa(request.Priority), "must be from 0 to %d", MaxPriority)
	}
	r.name(field("name"), request.Name)
	r.name(field("correlationId"), model.Value(request.CorrelationID))
	r.name(field("partition"), request.Partition)
	r.name(field("fairnessKey"), request.FairnessKey)
	r.name(field("idempotencyKey"), request.IdempotencyKey)
	r.name(field("createdBy"), request.CreatedBy)
	r.domains(field("taskToDomain"), request.TaskToDomain)
	r.callbacks(field("callbacks"), request.Callbacks)
	r.sinks(field("callbacks"), request.Callbacks, options)
	r.labels(field("labels"), request.Labels)
	if request.WorkflowDef != nil {
		outlineOf(request.WorkflowDef, field("workflowDef"), options).refuse(&r)
	}
	return append(r.found, PayloadPath("externalInputPayloadStoragePath", request.ExternalInputPayloadStoragePath)...)
}

// PayloadPath refuses a path in external storage. The server has none, so going on would lose the payload.
func PayloadPath(name, storagePath string) fault.Violations {
	var r report
	if strings.TrimSpace(storagePath) != "" {
		r.addValue(field(name), storagePath, "the server knows no payload at this path: send the payload itself")
	}
	return r.found
}

// Prefix returns violations as seen from an enclosing document, in which theirs stands at prefix, such as "[2]".
func Prefix(prefix string, violations fault.Violations) fault.Violations {
	moved := slices.Clone(violations)
	for i, violation := range moved {
		if prefix == "" || violation.Path == "" || strings.HasPrefix(violation.Path, "[") {
			moved[i].Path = prefix + violation.Path
		} else {
			moved[i].Path = prefix + "." + violation.Path
		}
	}
	return moved
}

// refuse is no stricter than existing definitions can bear: it leaves the tasks of
// loop bodies, and inline sub-workflows, to Warnings unless they cannot run at all.
func (o *outline) refuse(r *report) {
	o.checkHeader(r)
	for _, s := range o.steps {
		if s.loop == nil {
			o.checkTask(r, s)
		}
		if s.parent == nil {
			o.checkExpressions(r, s.at.field("inputParameters"), s.task.InputParameters, o.anyRoot)
		}
	}
	o.checkSupported(r)
}

func (o *outline) checkHeader(r *report) {
	r.need(o.def.Name != "", o.at.field("name"), "a workflow needs a name")
	if o.def.SchemaVersion != 2 {
		r.addValue(o.at.field("schemaVersion"), strconv.Itoa(o.def.SchemaVersion), "must be 2")
	}
	r.need(len(o.def.Tasks) > 0, o.at.field("tasks"), "a workflow needs at least one task")
	for _, s := range o.steps {
		ref := s.task.TaskReferenceName
		if first := o.byRef[ref]; first != s && ref != "" {
			r.addValue(s.at.field("taskReferenceName"), ref, "%.80q must be unique, but is also used at %s", ref, first.at)
		}
	}
}

// checkSupported covers what this server cannot store or run, wherever it stands.
func (o *outline) checkSupported(r *report) {
	r.planName(o.at.field("name"), o.def.Name)
	r.name(o.at.field("failureWorkflow"), model.Value(o.def.FailureWorkflow))
	r.callbacks(o.at.field("callbacks"), o.def.Callbacks)
	r.sinks(o.at.field("callbacks"), o.def.Callbacks, o.options)
	if o.def.MaxTokens < 0 {
		r.addValue(o.at.field("maxTokens"), strconv.FormatInt(o.def.MaxTokens, 10), "must not be negative")
	}
	r.sharedWith(o.at.field("sharedWith"), o.def.SharedWith)
	o.checkVariables(r, o.at.field("outputParameters"), o.def.OutputParameters)
	r.labels(o.at.field("labels"), o.def.Labels)
	r.references(o.at, o.def.InputSchema, o.def.OutputSchema, o.options)
	if o.def.TimeoutPolicy == model.TimeoutRetry {
		r.addValue(o.at.field("timeoutPolicy"), string(model.TimeoutRetry), "a workflow's policy must be TIME_OUT_WF or ALERT_ONLY")
	}
	deepest := cmp.Or(o.options.MaxDepth, limit.Defaults.DefinitionDepth)
	for _, s := range o.steps {
		if s.depth == deepest+1 && s.index == 0 {
			r.add(s.at, "tasks are nested past the depth limit of %d (--max-definition-depth)", deepest)
		}
		r.planName(s.at.field("name"), s.task.Name)
		r.planName(s.at.field("taskReferenceName"), s.task.TaskReferenceName)
		r.planName(s.at.field("type"), s.task.Type)
		r.need(s.task.Type != "", s.at.field("type"), "must not be empty: a worker's task has SIMPLE, or no type")
		if older := o.options.OlderKinds; older != 0 && kind.Latest().RunsAs(s.task).Since > older {
			r.add(s.at.field("type"), "is new in this release, and older nodes still serve: send this again once they have stopped")
		}
		o.checkBoundary(r, s)
		o.checkCompensate(r, s)
		if def := s.task.TaskDefinition; def != nil {
			r.taskDefNames(s.at.field("taskDefinition"), def)
			r.references(s.at.field("taskDefinition"), def.InputSchema, def.OutputSchema, o.options)
		}
		if param := s.task.SubWorkflowParam; param != nil {
			at := s.at.field("subWorkflowParam")
			r.name(at.field("name"), model.Value(param.Name))
			r.name(at.field("idempotencyKey"), model.Value(param.IdempotencyKey))
			r.domains(at.field("taskToDomain"), param.TaskToDomain)
			r.labels(at.field("labels"), param.Labels)
			r.foreignCall(at, param)
		}
		if at, evaluator := o.evaluator(s); evaluator == "python" {
			r.python(at, o.options)
		}
		o.checkPublishing(r, s)
		o.checkVariables(r, s.at.field("inputParameters"), s.task.InputParameters)
		if inline := o.inline(s); inline != nil {
			inline.checkSupported(r)
		}
	}
}

func (r *report) domains(at *path, taskToDomain map[string]string) {
	for _, taskType := range slices.Sorted(maps.Keys(taskToDomain)) {
		r.name(at, taskType)
		for domain := range strings.SplitSeq(taskToDomain[taskType], ",") {
			r.name(at.field(taskType), domain)
		}
	}
}
