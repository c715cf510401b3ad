// Package route is how a package declares its HTTP routes. Package api serves them, and describes them in OpenAPI.
//
// To add a route, return it from the Routes method in your package's routes.go:
//
//		route.TakesAndReturns("POST /api/rollouts", route.Admin, "Give a skill to the runs of a workflow", route.OfBody(s.Create), route.Conditional)
//		route.Returns("GET /api/alerts", route.Viewer, "Page through recent alerts", s.page, route.Text("rule"), route.Start, route.Size)
//
//	 1. Choose the constructor by the handler's signature: Does, Returns or Writes, or with a body Takes, TakesAndReturns
//	    or TakesAndWrites. The types in that signature are the ones decoded, encoded and documented. A string is plain text.
//	 2. Say who may call, with an Access. Where a body may bring code or a destination, give the role that a harmless
//	    body needs: the server inspects a body as it decodes it, and Guard checks the parts that a handler decodes itself.
//	 3. List the parameters and traits. Nothing is inferred from a path, but that {workflowId} names a run in the audit log.
//
// Before a handler runs, the caller has been admitted, every parameter is valid, and an audited call is in the log.
// The handler returns an error of package fault, which becomes the status. After fault.ErrNotFound it may be called
// once more, with each + in the path read as a space; so once it has had an effect, it wraps its errors in FailedAfter.
package route
