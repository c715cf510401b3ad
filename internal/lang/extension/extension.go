// Package extension carries over the fields that Conductor's official SDKs drop, when a definition or a schedule is overwritten.
//
// The API puts the request's body into its context. Whoever stores the thing calls Keep inside the read-modify-write
// that does so, so that what is kept is never older than another writer's edit.
package extension

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const audit = "ownerApp createdBy updatedBy createTime updateTime "

// common lists the fields that the Java, Python and JavaScript SDKs all know, and those that the server sets.
// Every other field of these types is an extension, so a new one needs no entry.
var common = map[reflect.Type][]string{
	reflect.TypeFor[*model.WorkflowDef](): strings.Fields(audit + `name description version tasks inputParameters outputParameters inputTemplate
		variables failureWorkflow schemaVersion restartable ownerEmail timeoutPolicy timeoutSeconds workflowStatusListenerEnabled
		workflowStatusListenerSink metadata enforceSchema inputSchema outputSchema rateLimitConfig`),
	// They do not know dependsOn either, but whoever has a DAG's members has that.
	reflect.TypeFor[*model.WorkflowTask](): strings.Fields(`name taskReferenceName description type inputParameters optional permissive
		asyncComplete startDelay retryCount rateLimited taskDefinition evaluatorType expression caseValueParam caseExpression scriptExpression
		decisionCases defaultCase forkTasks joinOn joinStatus defaultExclusiveJoinTask dynamicTaskNameParam dynamicForkTasksParam
		dynamicForkTasksInputParamName dynamicForkJoinTasksParam loopCondition loopOver sink onStateChange cacheConfig subWorkflowParam dependsOn`),
	reflect.TypeFor[*model.SubWorkflowParam](): strings.Fields(`name version taskToDomain idempotencyKey idempotencyStrategy priority workflowDefinition`),
	reflect.TypeFor[*model.TaskDef](): strings.Fields(audit + `name description retryCount retryLogic retryDelaySeconds backoffScaleFactor
		timeoutPolicy timeoutSeconds responseTimeoutSeconds totalTimeoutSeconds pollTimeoutSeconds concurrentExecLimit rateLimitPerFrequency
		rateLimitFrequencyInSeconds inputKeys outputKeys inputTemplate isolationGroupId executionNameSpace ownerEmail baseType enforceSchema
		inputSchema outputSchema`),
	reflect.TypeFor[*model.EventHandler](): strings.Fields(`name event condition evaluatorType active actions`),
	reflect.TypeFor[*model.Schedule](): strings.Fields(`name description cronExpression zoneId startWorkflowRequest paused
		runCatchupScheduleInstances scheduleStartTime scheduleEndTime createdBy updatedBy createTime updatedTime nextRunTime`),
	reflect.TypeFor[*model.StartWorkflowRequest](): strings.Fields(`name version correlationId input taskToDomain workflowDef priority
		externalInputPayloadStoragePath createdBy idempotencyKey idempotencyStrategy`),
}

type contextKey struct{}

// With returns a context whose saves keep what a body does not name. The body is one object, or a list with one for each thing saved.
func With(ctx context.Context, body model.Raw) context.Context {
	written, isList := jsonv.AsList(jsonv.Raw(body))
	if !isList {
		written = []any{jsonv.Raw(body)}
	}
	return context.WithValue(ctx, contextKey{}, written)
}

// Written returns the JSON of a request's nth thing. It is nil for a save that replaces every field.
func Written(ctx context.Context, n int) any {
	if written, _ := ctx.Value(contextKey{}).([]any); n < len(written) {
		return written[n]
	}
	return nil
}

// Keep returns given, with stored's value in each extension that its JSON does not name. A null names a field too.
// Both point at the same type. Neither is changed, and the result is given itself if nothing differs.
func Keep[P any](given, stored P, written any) P {
	from, old := reflect.ValueOf(given), reflect.ValueOf(stored)
	known := common[from.Type()]
	if known == nil || written == nil || from.IsNil() || old.IsNil() {
		return given
	}
	result, changed := reflect.New(from.Type().Elem()), false
	result.Elem().Set(from.Elem())
	for _, field := range reflect.VisibleFields(from.Type().Elem()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		value, kept := result.Elem().FieldByIndex(field.Index), old.Elem().FieldByIndex(field.Index)
		member, named := jsonv.Member(written, name)
		switch {
		case named && common[field.Type] != nil: // such as a schedule's start request
			kept = reflect.ValueOf(keepInner(value.Interface(), kept.Interface(), member))
		case named, name == "", slices.Contains(known, name), outdated(name, given, stored):
			continue
		}
		if differ(value, kept) {
			value.Set(kept)
			changed = true
		}
	}
	if !changed {
		return given
	}
	return result.Interface().(P)
}

// keepInner is Keep for a field. A definition there has no createTime to show that it is a copy, so its tasks always keep theirs.
func keepInner(given, stored, written any) any {
	if def, isDef := given.(*model.WorkflowDef); isDef {
		old := stored.(*model.WorkflowDef)
		return KeepInTasks(Keep(def, old, written), old, written)
	}
	return Keep(given, stored, written)
}

// differ takes an empty list for none, as storing it does.
func differ(a, b reflect.Value) bool {
	if a.Kind() == reflect.Slice && a.Len()+b.Len() == 0 {
		return false
	}
	return !reflect.DeepEqual(a.Interface(), b.Interface())
}

// outdated reports whether an extension only qualifies a field that the request changes.
func outdated(name string, given, stored any) bool {
	switch given := given.(type) {
	case *model.WorkflowDef:
		return name == "failureWorkflowVersion" && model.Value(given.FailureWorkflow) != model.Value(stored.(*model.WorkflowDef).FailureWorkflow)
	case *model.Schedule:
		old := stored.(*model.Schedule)
		newCron := given.CronExpression != "" && given.CronExpression != old.CronExpression
		return name == "cronSchedules" && newCron || name == "pausedReason" && !given.Paused
	}
	return false
}
