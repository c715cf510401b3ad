package model

// DefaultNamespace is the namespace that every server has.
const DefaultNamespace = "default"

// Namespace is one team's part of a server, and its settings.
type Namespace struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	// Retain is how long a run is kept after its end, such as "30d". Without it the server's --retain holds.
	Retain string `json:"retain,omitzero"`
	// MaxOpenRuns and StartsPerSecond count top runs. At 0 there is no limit.
	MaxOpenRuns     int    `json:"maxOpenRuns,omitzero"`
	StartsPerSecond int    `json:"startsPerSecond,omitzero"`
	Grants          Grants `json:"grants,omitzero"`

	// The server sets these.
	CreateTime int64  `json:"createTime,omitzero"`
	CreatedBy  string `json:"createdBy,omitzero"`
}

// Grants say what of the server's own settings a namespace may use. DefaultNamespace has all of them, and lists none.
type Grants struct {
	// Events are patterns such as kafka:dispatch.*.
	Events []string `json:"events,omitempty"`
	// Env names variables of the server.
	Env         []string `json:"env,omitempty"`
	Providers   []string `json:"providers,omitempty"`
	Connections []string `json:"connections,omitempty"`
	Python      bool     `json:"python,omitzero"`
}
