package validate

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// warnOfCall checks that the workflow which a task starts by name is known.
func (o *outline) warnOfCall(r *report, s *step) {
	switch param := s.task.SubWorkflowParam; {
	case s.task.Type == model.TypeSubWorkflow && param != nil && param.Namespace != "":
		r.need(len(param.TaskToDomain) == 0, s.at.field("subWorkflowParam").field("taskToDomain"), "has no effect in another namespace")
		r.need(len(expr.SecretNames(jsonv.Raw(s.task.InputParameters))) == 0, s.at.field("inputParameters"),
			"names a secret, which a sub-workflow in another namespace does not get")
	case s.task.Type == model.TypeSubWorkflow && param != nil && param.WorkflowDefinition == nil:
		o.warnOfWorkflowName(r, s.at.field("subWorkflowParam"), "name", "version", model.Value(param.Name), model.Value(param.Version))
	case s.task.Type == model.TypeStartWorkflow:
		request, _ := member(s.task.InputParameters, "startWorkflow")
		r.need(jsonv.Text(request, "namespace") == "", s.at.field("inputParameters").field("startWorkflow").field("namespace"),
			"is ignored: the run starts in this namespace. SUB_WORKFLOW and AWAIT_WORKFLOW can reach another")
		if inline, _ := jsonv.Member(request, "workflowDef"); jsonv.IsNull(inline) {
			given, _ := jsonv.Member(request, "version")
			version, _ := jsonv.AsInt(given)
			o.warnOfWorkflowName(r, s.at.field("inputParameters").field("startWorkflow"), "name", "version", jsonv.Text(request, "name"), int(version))
		}
	}
}

// warnOfWorkflowName takes version 0 for the highest.
func (o *outline) warnOfWorkflowName(r *report, owner *path, nameKey, versionKey, name string, version int) {
	known := o.options.HasWorkflow
	varies := isExpression(name) || strings.HasPrefix(name, "$")
	isItself := name == o.root.Name
	switch {
	case known == nil || name == "" || varies || r.full():
	case isItself && (version == 0 || version == o.root.Version):
	case !isItself && !known(name, nil):
		r.add(owner.field(nameKey), "no known workflow is named %.80q", name)
	case version != 0 && !known(name, &version):
		r.add(owner.field(versionKey), "workflow %.80q has no known version %d", name, version)
	}
}
