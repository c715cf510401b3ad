package model

import "slices"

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

// Includes reports whether r may do all that other may. No role includes one that does not exist.
func (r Role) Includes(other Role) bool {
	needed := slices.Index(r.Values(), other)
	return needed >= 0 && slices.Index(r.Values(), r) >= needed
}

// Key describes an access key. The server keeps only a hash of its secret.
type Key struct {
	Name string `json:"name"`
	Role Role   `json:"role,omitzero"`
	// TaskTypes, unless it is empty, limits a worker to these types. A * at the end of one stands for any text.
	TaskTypes []string `json:"taskTypes,omitempty"`
	// Namespaces, unless it is nil, limits the key to these. An empty list is refused.
	Namespaces []string `json:"namespaces,omitzero"`
	// Expires, unless it is 0, is when the key stops working.
	Expires int64 `json:"expires,omitzero"`

	// The server sets these.
	CreateTime int64  `json:"createTime,omitzero"`
	CreatedBy  string `json:"createdBy,omitzero"`
}

// Reaches reports whether the key may be used in a namespace.
func (k Key) Reaches(namespace string) bool {
	return k.Namespaces == nil || slices.Contains(k.Namespaces, namespace)
}

// NewKey is a key that was just made, with the secret that is never shown again.
type NewKey struct {
	Key
	Secret string `json:"secret"`
}

// Identity is who the server takes a caller to be. Without keys, everyone is an admin with no name.
type Identity struct {
	KeysOn bool   `json:"keysOn"`
	Name   string `json:"name,omitzero"`
	// Role is the one in the namespace that was asked. A person may have another elsewhere.
	Role      Role     `json:"role"`
	TaskTypes []string `json:"taskTypes,omitempty"`
	// Namespaces is nil for a caller who reaches all.
	Namespaces []string `json:"namespaces,omitzero"`
	// RoleEverywhere is the role that a person has in every namespace, if any.
	RoleEverywhere Role `json:"roleEverywhere,omitzero"`
	// Groups are a person's, as the identity provider names them.
	Groups []string `json:"groups,omitempty"`
	// Expires is when the key or the person's sign-in ends.
	Expires int64 `json:"expires,omitzero"`
}

// TokenRequest is how Conductor's SDKs sign in: KeyID is a key's name.
type TokenRequest struct {
	KeyID     string `json:"keyId"`
	KeySecret string `json:"keySecret"`
}

// LoginOptions says how people can sign in. It is empty if the server takes only keys.
type LoginOptions struct {
	Provider *IdentityProvider `json:"provider,omitzero"`
	// LoginURL is where a browser begins.
	LoginURL string `json:"loginUrl,omitzero"`
}

// IdentityProvider is what a program needs to sign a person in by OpenID Connect's device flow.
type IdentityProvider struct {
	Issuer   string `json:"issuer"`
	ClientID string `json:"clientId"`
	// Scopes is empty if the server's settings name none.
	Scopes []string `json:"scopes,omitempty"`
}

// Token answers a TokenRequest. It stands for the key until it expires.
type Token struct {
	Token string `json:"token"`
}

// AuditEntry is one change or control call.
type AuditEntry struct {
	Time int64 `json:"time"`
	// Key names the key or the person. It and Role are empty if keys were off.
	Key  string `json:"key,omitzero"`
	Role Role   `json:"role,omitzero"`
	// Address is the peer's. It is empty for a command that wrote to the store itself.
	Address string `json:"address,omitzero"`
	Method  string `json:"method"`
	// Path includes the query.
	Path string `json:"path"`
	// Names lists the first of the definitions, runs or keys that the body named.
	Names []string `json:"names,omitempty"`
	// Status is the reply's. It is 0 while the call is under way, and stays so if the node died before its end.
	Status int `json:"status,omitzero"`
	// Answer is how the call ended a HUMAN task, whose reference name and id are the Names.
	Answer TaskStatus `json:"answer,omitzero"`
}
