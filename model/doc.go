// Package model holds the JSON documents of the API: definitions, runs, tasks
// and the requests that act on them.
//
// The types work with encoding/json. Times are epoch milliseconds, 0 when
// unset. Many defaults are not Go's zero values, so build definitions with
// [NewWorkflowDef], [NewWorkflowTask] and [NewTaskDef].
package model

// Value returns what p points at, or the zero value if p is nil.
func Value[T any](p *T) T {
	if p == nil {
		var zero T
		return zero
	}
	return *p
}
