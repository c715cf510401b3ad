package route

import "github.com/attacca-engine/attacca/model"

// Access says who may call a route, and how the server treats the call. Every route starts from one of those below.
type Access struct {
	Role   model.Role
	Traits Trait
}

var (
	// Anyone needs no key: health and signing in.
	Anyone = Access{Traits: Public}
	// Sender has a webhook's secret or a file's signed URL, rather than a key.
	Sender = Access{Traits: Keyless}
	// Viewer reads, whatever the method.
	Viewer = Access{model.RoleViewer, ReadOnly}
	// Assignee answers a HUMAN task, which says who may. The answer is audited as it is stored.
	Assignee = Access{Role: model.RoleViewer}
	// Poller is a worker that asks for tasks.
	Poller = Access{model.RoleWorker, ShowsCredentials | LongPoll}
	// Reporter is a worker that reports on a task.
	Reporter = Access{model.RoleWorker, ShowsCredentials | Priority}
	// Registrar is a worker that says what it does. Its handler calls Guard.RequireOperator before it changes anything.
	Registrar = Access{model.RoleWorker, TaskTypesInBody}
	// Application sends an operator's everyday traffic, too frequent to audit: starts, signals and messages.
	Application = Access{Role: model.RoleOperator}
	// Operator controls runs, queues and schedules.
	Operator = Access{model.RoleOperator, Audited}
	// Admin brings code and destinations, and reads secrets.
	Admin = Access{model.RoleAdmin, Audited}
	// Auditor is an admin who only looks at the keys and the audit log.
	Auditor = Access{Role: model.RoleAdmin}
)

// Has reports whether a route has any of the traits.
func (a Access) Has(traits Trait) bool { return a.Traits&traits != 0 }

// Trait is a set of the ways in which the server treats a route apart.
type Trait uint32

const (
	// Public needs no key, takes only a small body, and is answered under any load.
	Public Trait = 1 << iota
	// Keyless needs no key either, but takes a whole body. It has a share of the load of its own, so that strangers crowd nobody else out.
	// Its handler does the verifying, and answers ErrNoAddress for what does not exist.
	Keyless
	// Audited is written to the audit log before it acts.
	Audited
	// ReadOnly changes nothing. So its body is not inspected, and a large reply may be refused for want of memory.
	ReadOnly
	// ShowsCredentials sends tasks unmasked to a key below admin, since a worker needs them whole. A run is masked all the same.
	ShowsCredentials
	// Priority is let in up to twice --max-requests: a result ends work that is already paid for.
	Priority
	// LongPoll claims tasks, so it does not answer HEAD. Its handler calls Guard.CheckTaskType.
	LongPoll
	// TaskInBody is about the task of its model.TaskResult.
	TaskInBody
	// TaskTypesInBody is about task types. Its handler calls Guard.CheckTaskType.
	TaskTypesInBody
	// TaskInPath is about its {taskId}. A worker's route with none of these four is closed to a key that is limited to task types.
	TaskInPath
	// InParts has a body whose parts succeed or fail alone. Its handler must give each to DecodePart, which does the checking.
	InParts
	// EditsCatalog waits its turn among the catalog's writers.
	EditsCatalog
	// Conditional takes If-Match and If-None-Match, which reach the handler as package etag describes.
	Conditional
	// OptionalBody may be sent without one.
	OptionalBody
	// OptionalReply answers 204 if its handler writes nothing.
	OptionalReply
	// NoContent answers 204 rather than an empty 200.
	NoContent
	// SpansServer needs its role in all namespaces.
	SpansServer
)

func (t Trait) apply(r *Route) { r.Traits |= t }
