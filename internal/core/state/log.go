package state

// LogAttrs names the run in a structured log.
func (r *Run) LogAttrs() []any {
	return withTraceID(r.Trace, "workflowId", r.ID, "workflowName", r.Name)
}

// LogAttrs names the attempt in a structured log.
func (t *Task) LogAttrs() []any {
	return withTraceID(t.Trace, "workflowId", t.RunID, "workflowName", t.Workflow, "taskId", t.ID(), "taskType", t.Type)
}

func withTraceID(trace *Trace, attrs ...any) []any {
	if trace == nil {
		return attrs
	}
	return append(attrs, "traceId", trace.ID)
}
