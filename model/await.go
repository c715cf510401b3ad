package model

// BulkStart is one of the starts that share a request.
type BulkStart struct {
	Request StartWorkflowRequest `json:"request"`
	// Traceparent and Tracestate stand for the headers of those names.
	Traceparent string `json:"traceparent,omitzero"`
	Tracestate  string `json:"tracestate,omitzero"`
}

// Started answers a [BulkStart] with its run, or with why it has none.
type Started struct {
	WorkflowID string `json:"workflowId,omitzero"`
	Error      *Error `json:"error,omitzero"`
}

// AwaitRequest waits for up to WaitMillis, at most 30,000, until one of some runs has ended.
type AwaitRequest struct {
	WorkflowIDs []string `json:"workflowIds"`
	WaitMillis  int      `json:"waitMillis,omitzero"`
}

// RunEnd is how an awaited run has ended, or else the Error that there is no such run.
type RunEnd struct {
	WorkflowID            string         `json:"workflowId"`
	Status                WorkflowStatus `json:"status,omitzero"`
	ReasonForIncompletion string         `json:"reasonForIncompletion,omitzero"`
	Output                Object         `json:"output,omitzero"`
	Error                 *Error         `json:"error,omitzero"`
}

// WatchRequest waits for up to WaitMillis, at most 30,000, until one of some runs has changed.
type WatchRequest struct {
	// Cursors has, for each run's id, the cursor that the last reply gave it, or at first "".
	Cursors    map[string]string `json:"cursors"`
	WaitMillis int               `json:"waitMillis,omitzero"`
}
