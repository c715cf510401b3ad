package model

import (
	"iter"
	"slices"
)

// Audit says who saved something, and when.
type Audit struct {
	OwnerApp   *string `json:"ownerApp,omitzero"`
	CreatedBy  *string `json:"createdBy,omitzero"`
	UpdatedBy  *string `json:"updatedBy,omitzero"`
	CreateTime int64   `json:"createTime"`
	UpdateTime int64   `json:"updateTime"`
}

// WorkflowDef is one version of a workflow.
type WorkflowDef struct {
	Audit
	Name                          string            `json:"name"`
	Description                   *string           `json:"description,omitzero"`
	Version                       int               `json:"version"`
	Tasks                         []*WorkflowTask   `json:"tasks"`
	InputParameters               []string          `json:"inputParameters"`
	OutputParameters              Object            `json:"outputParameters"`
	InputTemplate                 Object            `json:"inputTemplate"`
	Variables                     Object            `json:"variables"`
	FailureWorkflow               *string           `json:"failureWorkflow,omitzero"`
	FailureWorkflowVersion        *int              `json:"failureWorkflowVersion,omitzero"`
	SchemaVersion                 int               `json:"schemaVersion"`
	Restartable                   bool              `json:"restartable"`
	OwnerEmail                    *string           `json:"ownerEmail,omitzero"`
	TimeoutPolicy                 TimeoutPolicy     `json:"timeoutPolicy,omitzero"`
	TimeoutSeconds                int64             `json:"timeoutSeconds"`
	WorkflowStatusListenerEnabled bool              `json:"workflowStatusListenerEnabled"`
	WorkflowStatusListenerSink    *string           `json:"workflowStatusListenerSink,omitzero"`
	Metadata                      Object            `json:"metadata"`
	MaskedFields                  []string          `json:"maskedFields"`
	EnforceSchema                 bool              `json:"enforceSchema"`
	InputSchema                   *Schema           `json:"inputSchema,omitzero"`
	OutputSchema                  *Schema           `json:"outputSchema,omitzero"`
	CacheConfig                   *CacheConfig      `json:"cacheConfig,omitzero"`
	RateLimitConfig               *RateLimitConfig  `json:"rateLimitConfig,omitzero"`
	Callbacks                     []Callback        `json:"callbacks,omitempty"`
	Labels                        map[string]string `json:"labels,omitempty"`
	AllowSkills                   *bool             `json:"allowSkills,omitzero"`
	// SharedWith, in a workflow's latest version, names the namespaces that may call it. "*" stands for all.
	SharedWith []string `json:"sharedWith,omitempty"`
	// CompensateOnFailure, if false, lets a failure end a run at once, with nothing undone.
	CompensateOnFailure *bool `json:"compensateOnFailure,omitzero"`
	// MaxTokens, unless 0, fails a run before its next call of a model, once it and its sub-workflows have used so many tokens.
	MaxTokens int64 `json:"maxTokens,omitzero"`
}

// NewWorkflowDef returns a definition in which every field has its default.
func NewWorkflowDef() *WorkflowDef {
	return &WorkflowDef{Version: 1, SchemaVersion: 2, Restartable: true, TimeoutPolicy: TimeoutAlertOnly, EnforceSchema: true}
}

// AllowsSkills is true unless the definition says otherwise.
func (d *WorkflowDef) AllowsSkills() bool { return d.AllowSkills == nil || *d.AllowSkills }

// IsSharedWith reports whether SharedWith takes in a namespace.
func (d *WorkflowDef) IsSharedWith(namespace string) bool {
	return slices.Contains(d.SharedWith, namespace) || slices.Contains(d.SharedWith, "*")
}

// AllTasks yields the tasks at every depth, each before its compensate and those it contains.
// It does not enter inline sub-workflow definitions.
func (d *WorkflowDef) AllTasks() iter.Seq[*WorkflowTask] {
	return func(yield func(*WorkflowTask) bool) { walk(d.Tasks, yield) }
}

func walk(tasks []*WorkflowTask, yield func(*WorkflowTask) bool) bool {
	for _, task := range tasks {
		if !yield(task) || task.Compensate != nil && !walk([]*WorkflowTask{task.Compensate}, yield) {
			return false
		}
		for _, inner := range task.Children() {
			if !walk(inner, yield) {
				return false
			}
		}
	}
	return true
}

// Schema describes an input or an output. Data is a JSON Schema.
type Schema struct {
	Audit
	Name        *string    `json:"name,omitzero"`
	Version     int        `json:"version"`
	Type        SchemaType `json:"type,omitzero"`
	Data        Object     `json:"data,omitzero"`
	ExternalRef *string    `json:"externalRef,omitzero"`
}

// NewSchema returns a schema in which every field has its default.
func NewSchema() *Schema { return &Schema{Version: 1} }

// CacheConfig is stored with a definition and has no effect.
type CacheConfig struct {
	Key         *string `json:"key,omitzero"`
	TTLInSecond int64   `json:"ttlInSecond"`
}

// RateLimitConfig caps the open runs of a workflow for each value of RateLimitKey.
type RateLimitConfig struct {
	RateLimitKey        *string         `json:"rateLimitKey,omitzero"`
	ConcurrentExecLimit int             `json:"concurrentExecLimit"`
	Policy              RateLimitPolicy `json:"policy,omitzero"`
}

// NewRateLimitConfig returns a limit in which every field has its default.
func NewRateLimitConfig() *RateLimitConfig { return &RateLimitConfig{Policy: RateLimitQueue} }

// DefSummary names one version of a workflow.
type DefSummary struct {
	Name       string `json:"name"`
	Version    int    `json:"version"`
	CreateTime int64  `json:"createTime,omitzero"`
	UpdateTime int64  `json:"updateTime,omitzero"`
}
