package definition

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// kindOf returns nil for an object of no known kind.
func kindOf(object *jsonv.Object) *Kind {
	return slice.Find(Kinds, func(kind *Kind) bool { return kind.matches(object) })
}

// IsTest reports whether a document is one for attacca test.
func IsTest(source *document.Document) bool {
	object, ok := source.Value.(*jsonv.Object)
	return ok && slices.ContainsFunc(object.Keys(), func(key string) bool { return key == "tests" || key == "mocks" || key == "expect" }) && kindOf(object) == nil
}

// isCompanion reports whether a document belongs beside definitions without being one: a test, a skill or a JSON Schema.
func isCompanion(source *document.Document) bool {
	object, _ := source.Value.(*jsonv.Object)
	isSkill := hasAny(object, "id") && hasAny(object, "tasks", "remove") && !hasAny(object, "name", "schemaVersion", "outputParameters")
	return isSkill || IsTest(source) || strings.Contains(jsonv.Text(object, "$schema"), "//json-schema.org/")
}

func looksLikeWorkflow(object *jsonv.Object) bool {
	return hasAny(object, "tasks", "schemaVersion", "outputParameters") && !hasAny(object, "workflowId")
}

func looksLikeAgent(object *jsonv.Object) bool {
	return hasAny(object, "name") && hasAny(object, "model", "agents", "instructions") && !looksLikeWorkflow(object)
}

func looksLikeHandler(object *jsonv.Object) bool {
	return hasAny(object, "event", "actions") && !hasAny(object, "workflowId")
}

func looksLikeSchedule(object *jsonv.Object) bool {
	return hasAny(object, "cronExpression", "cronSchedules", "startWorkflowRequest") && !hasAny(object, "executionId")
}

func looksLikeAlertRule(object *jsonv.Object) bool {
	kind := jsonv.Text(object, "type")
	return hasAny(object, "name", "url", "sink") && !hasAny(object, "taskReferenceName") &&
		(slices.Contains(model.AlertType("").Values(), model.AlertType(kind)) || kind != "" && hasAny(object, "url", "sink"))
}

// looksLikeTask asks for more than a name, so that a stray file such as package.json is not registered.
func looksLikeTask(object *jsonv.Object) bool {
	if looksLikeWorkflow(object) || hasAny(object, "taskReferenceName", "workflowId", "taskId") {
		return false
	}
	shared := []string{
		"name", "description", "ownerEmail", "timeoutSeconds", "timeoutPolicy", "inputTemplate", "inputSchema", "outputSchema",
		"enforceSchema", "ownerApp", "createdBy", "updatedBy", "createTime", "updateTime",
	}
	hasForeignKey := slices.ContainsFunc(object.Keys(), func(key string) bool { return !slices.Contains(shared, key) })
	return hasAny(object, "name") && !hasForeignKey || hasAny(object,
		"retryCount", "retryLogic", "retryDelaySeconds", "backoffScaleFactor", "maxRetryDelaySeconds", "backoffJitterMs",
		"responseTimeoutSeconds", "totalTimeoutSeconds", "pollTimeoutSeconds", "concurrentExecLimit", "rateLimitPerFrequency",
		"rateLimitFrequencyInSeconds", "inputKeys", "outputKeys", "runtimeMetadata", "isolationGroupId", "executionNameSpace",
		"baseType", "taskStatusListenerEnabled")
}

func hasAny(object *jsonv.Object, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		value, _ := object.Get(key)
		return value != nil
	})
}

// describeStranger says what an object of no known kind seems to be.
func describeStranger(object *jsonv.Object) string {
	switch {
	case hasAny(object, "workflowId"):
		return `this is a run, not a definition; its definition is under "workflowDefinition"`
	case hasAny(object, "workflowDef"):
		return `this is a start request, not a definition; its definition is under "workflowDef"`
	case hasAny(object, "taskReferenceName"):
		return `this is one step of a workflow; it belongs in a workflow's "tasks"`
	default:
		return `this is neither a workflow (it has no "tasks"), a task definition (no key such as "retryCount"), ` +
			`an agent (no "model"), an event handler (no "event"), a webhook (no "verifier"), a schedule (no "cronExpression") nor an alert rule (no "type" such as RUN_FAILED)`
	}
}
