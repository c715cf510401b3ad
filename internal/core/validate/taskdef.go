package validate

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// TaskDef lists the reasons to refuse def.
func TaskDef(def *model.TaskDef, options Options) fault.Violations {
	var r report
	r.need(def.Name != "", field("name"), "a task definition needs a name")
	r.taskDefNames(nil, def)
	r.references(nil, def.InputSchema, def.OutputSchema, options)
	for _, bound := range []struct {
		key          string
		value, least int64
	}{
		{"retryCount", int64(def.RetryCount), 0},
		{"backoffScaleFactor", int64(def.BackoffScaleFactor), 1},
		{"maxRetryDelaySeconds", def.MaxRetryDelaySeconds, 0},
		{"backoffJitterMs", def.BackoffJitterMs, 0},
		{"responseTimeoutSeconds", def.ResponseTimeoutSeconds, 1},
		{"pollTimeoutSeconds", model.Value(def.PollTimeoutSeconds), 0},
		{"totalTimeoutSeconds", def.TotalTimeoutSeconds, 0},
	} {
		if bound.value < bound.least {
			r.addValue(field(bound.key), strconv.FormatInt(bound.value, 10), "must be at least %d", bound.least)
		}
	}
	timeout := strconv.FormatInt(def.TimeoutSeconds, 10)
	if def.TimeoutSeconds > 0 && def.TimeoutSeconds < def.ResponseTimeoutSeconds {
		r.addValue(field("timeoutSeconds"), timeout, "must not be below responseTimeoutSeconds, which is %d (%d when not given)",
			def.ResponseTimeoutSeconds, model.NewTaskDef().ResponseTimeoutSeconds)
	}
	if def.TotalTimeoutSeconds > 0 && def.TimeoutSeconds > def.TotalTimeoutSeconds {
		r.addValue(field("timeoutSeconds"), timeout, "must not be above totalTimeoutSeconds, which is %d", def.TotalTimeoutSeconds)
	}
	return r.found
}

// taskDefNames checks the parts of a queue's name.
func (r *report) taskDefNames(at *path, def *model.TaskDef) {
	r.pathName(at.field("name"), def.Name)
	r.name(at.field("isolationGroupId"), model.Value(def.IsolationGroupID))
	r.name(at.field("executionNameSpace"), model.Value(def.ExecutionNameSpace))
}
