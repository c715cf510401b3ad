package store

import "context"

// Kind is a family of documents.
type Kind string

// The kinds of Document. Their values are stored.
const (
	WorkflowDefs  Kind = "workflow"
	TaskDefs      Kind = "taskdef"
	Environment   Kind = "environment"
	EventHandlers Kind = "event-handler"
	Secrets       Kind = "secret"
	Webhooks      Kind = "webhook"
	// WebhookSecrets are sealed as Secrets are.
	WebhookSecrets Kind = "webhook-secret"
)

// Document is a definition or setting, which the store does not look into. Only workflows use Version.
type Document struct {
	Kind    Kind
	Name    string
	Version int
	Body    []byte
}

// Metadata holds documents under one revision, which starts at 1 and rises with every write.
type Metadata interface {
	MetaRevision(ctx context.Context) (int64, error)
	// Documents returns every version of one name, by version.
	Documents(ctx context.Context, kind Kind, name string) ([]Document, error)
	// AllDocuments returns a whole kind, by name (byte order) and version.
	AllDocuments(ctx context.Context, kind Kind) ([]Document, error)
	// WriteDocuments stores put in order and removes drop, durably and all or nothing.
	// It fails with ErrStaleMetadata unless the revision is still the one given.
	WriteDocuments(ctx context.Context, revision int64, put, drop []Document) error
}
