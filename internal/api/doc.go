// Package api serves routes over HTTP, and describes them in an OpenAPI document.
//
// It knows no feature. Each package declares its own routes (package route shows how), conductor/ has those of the
// engine and the catalog, and routes.go here has health, version and settings. One declaration drives the router, the
// parsing of parameters and the document, so the three cannot disagree.
//
// A request goes through these steps, in call.go. A refusal at any of the first five has no effect.
//
//  1. router.go finds its route.
//  2. access.go finds its key and checks the role, in the namespace that namespace.go chooses. Without keys, origin.go keeps web pages out.
//  3. overload.go counts it against the limits on requests and memory.
//  4. params.go parses every parameter.
//  5. audit.go writes it down, if the route is audited.
//  6. The handler runs. body.go decodes its body, in which access_body.go looks for what only an admin may send.
//  7. reply.go sends the reply, or errors.go turns the error into a status. The audit log gets the outcome.
package api
