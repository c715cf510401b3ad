package model

// Role is what a key may do. Each role may do all that those before it may.
type Role string

// The roles, from the least trusted.
const (
	RoleViewer   Role = "viewer"
	RoleWorker   Role = "worker"
	RoleOperator Role = "operator"
	RoleAdmin    Role = "admin"
)

// Values lists the roles, from the least trusted.
func (Role) Values() []Role { return []Role{RoleViewer, RoleWorker, RoleOperator, RoleAdmin} }
