package validate

import (
	"regexp"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// NamespaceRule says what IsNamespace wants.
const NamespaceRule = "must be 1 to 40 lower-case letters, digits, '_' or '-', and begin with a letter"

var namespacePattern = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)

// IsNamespace reports whether a namespace can have a name.
func IsNamespace(name string) bool { return namespacePattern.MatchString(name) }

// sharedWith may name namespaces that do not exist yet.
func (r *report) sharedWith(at *path, names []string) {
	for i, name := range names {
		if name != "*" && !IsNamespace(name) {
			r.addValue(at.index(i), name, `must be "*" or a namespace's name, which `+NamespaceRule)
		}
	}
}

func (r *report) foreignCall(at *path, param *model.SubWorkflowParam) {
	switch {
	case param.Namespace == "":
	case param.WorkflowDefinition != nil:
		r.addValue(at.field("namespace"), param.Namespace, "cannot go with a workflowDefinition: only a registered workflow can be shared")
	case !isExpression(param.Namespace) && !IsNamespace(param.Namespace):
		r.addValue(at.field("namespace"), param.Namespace, NamespaceRule)
	}
}

// event refuses an event that the namespace is not granted.
func (r *report) event(at *path, event string, options Options) {
	if err := options.Grants.Event(event); err != nil {
		r.addValue(at, event, "%v", err)
	}
}

func (r *report) sinks(at *path, callbacks []model.Callback, options Options) {
	for i, callback := range callbacks {
		if !isExpression(callback.Sink) {
			r.event(at.index(i).field("sink"), callback.Sink, options)
		}
	}
}

// AlertSink refuses an alert rule's sink that the namespace is not granted.
func AlertSink(rule *model.AlertRule, options Options) fault.Violations {
	var r report
	r.event(field("sink"), rule.Sink, options)
	return r.found
}

func (r *report) python(at *path, options Options) {
	if err := options.Grants.Python(); err != nil {
		r.addValue(at, "python", "%v", err)
	} else if !options.Python {
		r.addValue(at, "python", pythonOff)
	}
}

// checkPublishing leaves a destination that is an expression to be checked when the task runs.
func (o *outline) checkPublishing(r *report, s *step) {
	switch s.task.Type {
	case model.TypeEvent:
		if sink := model.Value(s.task.Sink); !isExpression(sink) {
			r.event(s.at.field("sink"), sink, o.options)
		}
	case model.TypeJDBC:
		o.checkConnection(r, s)
	case model.TypeKafkaPublish:
		request, _ := o.templatedInput(s.task, "kafka_request")
		if topic := jsonv.Text(request, "topic"); topic != "" && !isExpression(topic) {
			r.event(s.at.field("inputParameters").field("kafka_request").field("topic"), "kafka:"+topic, o.options)
		}
	}
}
