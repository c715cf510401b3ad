package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// passSuffixes are what loops add to a reference name.
var passSuffixes = regexp.MustCompile(`(__\d+)+$`)

// HandlerWarnings lists the likely mistakes in a handler that Handler lets through.
func HandlerWarnings(handler *model.EventHandler, options Options) []Warning {
	var r report
	known := workflows(options.Workflows).withInline()
	r.need(handler.Active, field("active"), "is false, as it is by default, so this handler gets no messages")
	if !slices.Contains(options.Sinks, handler.Event) {
		r.eventName(handler.Event, known)
	}
	r.condition(handler, options)
	for i := range handler.Actions {
		r.action(field("actions").index(i), &handler.Actions[i], known, options)
	}
	return r.warnings()
}

func (r *report) eventName(event string, known workflows) {
	switch provider, _ := eventname.Split(event); {
	case event == "" || slices.Contains(eventname.Brokers, provider):
	case strings.HasPrefix(event, eventname.Internal+":_callback"): // the queues of --listener-queues
	case provider == eventname.Webhook: // one that is known is among the sinks
		r.add(field("event"), "no known webhook has the event %.200q", event)
	case provider != eventname.Internal:
		r.add(field("event"), "names no provider, so only POST /api/event/publish feeds it; the providers are %s, %s",
			eventname.Internal, strings.Join(eventname.Brokers, ", "))
	case !slices.ContainsFunc(known, func(def *model.WorkflowDef) bool { return mayEmit(def, event) }):
		r.add(field("event"), "no known workflow emits %.200q: the sink conductor emits conductor:WORKFLOW:REFERENCE, "+
			"and conductor:NAME emits conductor:WORKFLOW:NAME", event)
	}
}

func (r *report) condition(handler *model.EventHandler, options Options) {
	name := handler.EvaluatorType
	if name != "" && !slices.Contains(evaluators, name) {
		r.add(field("evaluatorType"), "%.80q is not an evaluator, so the condition is read as JavaScript; use one of %s", name, strings.Join(evaluators, ", "))
	}
	if handler.Condition == "" || name == "python" || name == "value-param" || options.CheckScript == nil {
		return
	}
	if err := options.CheckScript(handler.Condition); err != nil {
		r.add(field("condition"), "fails on every message: %v", err)
	} else if options.ReviewScript != nil {
		r.review(field("condition"), options.ReviewScript(eval.JavaScript, handler.Condition))
	}
}

func (r *report) action(at *path, action *model.EventAction, known workflows, options Options) {
	details, target, task := at.field(string(action.Action)), action.Target(), action.Task()
	switch start := action.StartWorkflow; {
	case action.Action == "":
		r.add(at, "has no \"action\" to say its type, so it always fails")
	case action.Action == model.ActionStartAgent && !action.StartAgent.Empty():
		agent := jsonv.NewDoc(action.StartAgent)
		if name := cmp.Or(jsonv.Text(agent, "name"), jsonv.Text(agent, "agentName")); name == "" {
			r.add(details, "has no name, so it always fails")
		} else if !isExpression(name) {
			r.workflowName(details.field("name"), name, nil, known)
		}
	case action.Action == model.ActionStartWorkflow && start != nil:
		if start.WorkflowDef == nil {
			r.workflowName(details.field("name"), start.Name, start.Version, known)
		}
		for _, violation := range StartRequest(start, options) {
			r.add(details.field(violation.Path), "fails on every message: %s", violation.Message)
		}
	case target == nil:
		r.add(at, "has no %q with its details, so it always fails", action.Action)
	case action.Action == model.ActionSignal && action.Signal.Name == "":
		r.add(details, "has no name, so it always fails")
	case action.Action == model.ActionAddSkill && action.AddSkill.Skill.Empty():
		r.add(details, "has no skill, so it always fails")
	case task != nil && task.TaskID != "":
	case task != nil && task.TaskRefName == "":
		r.add(details, "has neither a taskId nor a taskRefName, so it always fails")
	case target.WorkflowID == "" && target.CorrelationID == "":
		r.add(details, "has neither a workflowId nor a correlationId, so it always fails")
	default:
		if name := target.WorkflowName; name != "" && !isExpression(name) {
			if known = r.workflowName(details.field("workflowName"), name, nil, known); len(known) == 0 {
				return
			}
		}
		if task != nil && !isExpression(task.TaskRefName) && !known.mayHave(task.TaskRefName) {
			r.add(details.field("taskRefName"), "no known workflow that this action can reach has the taskReferenceName %.80q", task.TaskRefName)
		}
	}
}

// workflowName returns the definitions that a name stands for, and warns if there is none.
func (r *report) workflowName(at *path, name string, version *int, known workflows) workflows {
	named := slices.DeleteFunc(slices.Clone(known), func(def *model.WorkflowDef) bool { return def.Name != name })
	switch {
	case len(named) == 0 && isExpression(name):
		r.add(at, "is not expanded, so no workflow is found")
	case len(named) == 0:
		r.add(at, "no known workflow is named %.80q", name)
	case version != nil && !slices.ContainsFunc(named, func(def *model.WorkflowDef) bool { return def.Version == *version }):
		r.add(at, "workflow %.80q has no known version %d", name, *version)
	}
	return named
}

func isExpression(text string) bool { return strings.Contains(text, "${") }

type workflows []*model.WorkflowDef

// withInline adds the sub-workflows that are defined in place.
func (w workflows) withInline() workflows {
	all := slices.Clone(w)
	for i := 0; i < len(all); i++ {
		for task := range all[i].AllTasks() {
			if def := model.Value(model.Value(task.SubWorkflowParam).WorkflowDefinition).Definition; def != nil {
				all = append(all, def)
			}
		}
	}
	return all
}

func (w workflows) mayHave(name string) bool {
	for _, def := range w {
		for task := range def.AllTasks() {
			if isCalled(task, name) || task.Type == model.TypeForkJoinDynamic && len(w) == 1 {
				return true
			}
		}
	}
	return false
}

func isCalled(task *model.WorkflowTask, name string) bool {
	suffix, ok := strings.CutPrefix(name, task.TaskReferenceName)
	return ok && passSuffixes.FindString(suffix) == suffix
}

func mayEmit(def *model.WorkflowDef, event string) bool {
	if slices.ContainsFunc(def.Callbacks, func(callback model.Callback) bool { return callback.Sink == event }) {
		return true
	}
	name, ok := strings.CutPrefix(event, eventname.Internal+":"+def.Name+":")
	if !ok {
		return false
	}
	for task := range def.AllTasks() {
		sink := model.Value(task.Sink)
		fixed, _, varies := strings.Cut(sink, "${")
		emits := sink == eventname.Internal && isCalled(task, name) || sink == eventname.Internal+":"+name ||
			varies && strings.HasPrefix(eventname.Internal+":"+name, fixed)
		if emits && task.Type == model.TypeEvent || task.Type == model.TypeForkJoinDynamic {
			return true
		}
	}
	return false
}

// UnknownWorkflow warns, at path, if options.Workflows lack a name, or that version of it. An empty name is not checked.
func UnknownWorkflow(path, name string, version *int, options Options) []Warning {
	var r report
	if name != "" {
		r.workflowName(field(path), name, version, workflows(options.Workflows).withInline())
	}
	return r.warnings()
}

// Sinks lists the events that alert rules and the runs of schedules emit.
func Sinks(rules []*model.AlertRule, schedules []*model.Schedule) (events []string) {
	events = slice.Map(rules, func(rule *model.AlertRule) string { return rule.Sink })
	for _, schedule := range schedules {
		for _, callback := range model.Value(schedule.StartWorkflowRequest).Callbacks {
			events = append(events, callback.Sink)
		}
	}
	return events
}
