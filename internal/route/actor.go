package route

import "github.com/attacca-engine/attacca/internal/core/state"

// Actor describes the caller to the decider. The Ctx of any request but a GET already holds one.
func (r *Request) Actor() *state.Actor {
	request := r.HTTP()
	actor := &state.Actor{Peer: request.RemoteAddr, Method: request.Method, Path: request.URL.Path}
	if r.Key != nil {
		actor.Name, actor.Role, actor.Groups = r.Key.Name, r.Key.Role, r.Caller.Groups
	}
	return actor
}
