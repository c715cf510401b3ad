package api

import "github.com/attacca-engine/attacca/model"

// need is the second column of the route table: who may call a route, and whether the audit log records the call.
type need struct {
	public  bool
	role    model.Role
	audited bool
}

// Every route states one of these. Where a body may bring code or a destination, state the role
// that a harmless body needs: the body is judged as it is decoded.
var (
	// anyone needs no key: health, signing in and the console's files.
	anyone = need{public: true}
	// viewer reads, and changes nothing, whatever the method.
	viewer = need{role: model.RoleViewer}
	// worker polls for tasks and reports on them.
	worker = need{role: model.RoleWorker}
	// business is an operator's everyday traffic, too frequent to audit: starts, signals and messages.
	business = need{role: model.RoleOperator}
	// operator controls runs, queues and schedules.
	operator = need{role: model.RoleOperator, audited: true}
	// admin brings code and destinations, and reads secrets.
	admin = need{role: model.RoleAdmin, audited: true}
	// auditor is an admin who only looks at the keys and the audit log.
	auditor = need{role: model.RoleAdmin}
)
