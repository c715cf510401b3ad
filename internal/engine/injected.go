package engine

import "context"

type runtimeKey struct{}

// WithRuntime returns a context under which package server opens a node on a test's clock, which may jump.
// A context carries it so that the public configuration names nothing internal.
func WithRuntime(ctx context.Context, runtime Runtime) context.Context {
	return context.WithValue(ctx, runtimeKey{}, runtime)
}

// RuntimeIn returns the Runtime of [WithRuntime], or nil.
func RuntimeIn(ctx context.Context) Runtime {
	runtime, _ := ctx.Value(runtimeKey{}).(Runtime)
	return runtime
}
