package model

// Callback asks to be told when a run ends. It has a URL or a Sink, which is a whole event name.
type Callback struct {
	URL  string `json:"url,omitzero"`
	Sink string `json:"sink,omitzero"`
	// On lists the endings that are wanted. Empty means all.
	On      []WorkflowStatus  `json:"on,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// CallbackBody is what a Callback receives.
type CallbackBody struct {
	// Namespace is empty for the default one.
	Namespace        string            `json:"namespace,omitzero"`
	WorkflowID       string            `json:"workflowId"`
	WorkflowName     string            `json:"workflowName"`
	WorkflowVersion  int               `json:"workflowVersion"`
	CorrelationID    string            `json:"correlationId,omitzero"`
	Partition        string            `json:"partition,omitzero"`
	ParentWorkflowID string            `json:"parentWorkflowId,omitzero"`
	Status           WorkflowStatus    `json:"status"`
	Compensation     Compensation      `json:"compensation,omitzero"`
	Reason           string            `json:"reason,omitzero"`
	Output           Object            `json:"output"`
	Labels           map[string]string `json:"labels,omitempty"`
	FailedTask       *FailedTask       `json:"failedTask,omitzero"`
}

// FailedTask is the task that caused an ending.
type FailedTask struct {
	TaskID            string `json:"taskId"`
	ReferenceTaskName string `json:"referenceTaskName"`
	WorkerID          string `json:"workerId,omitzero"`
	Reason            string `json:"reason,omitzero"`
}

// DeliveryState says how far a callback has come.
type DeliveryState string

// The states of a CallbackDelivery.
const (
	DeliveryPending   DeliveryState = "PENDING"
	DeliveryDelivered DeliveryState = "DELIVERED"
	DeliveryFailed    DeliveryState = "FAILED"
)

// Values lists the states.
func (DeliveryState) Values() []DeliveryState {
	return []DeliveryState{DeliveryPending, DeliveryDelivered, DeliveryFailed}
}

// CallbackDelivery is one ending on its way to one Callback. ID is its webhook-id.
type CallbackDelivery struct {
	ID        string         `json:"id"`
	URL       string         `json:"url,omitzero"`
	Sink      string         `json:"sink,omitzero"`
	Status    WorkflowStatus `json:"status"`
	State     DeliveryState  `json:"state"`
	Attempts  int            `json:"attempts"`
	LastError string         `json:"lastError,omitzero"`
}
