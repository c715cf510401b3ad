package graph

// aborted is the one panic that carries an error. Reads happen deep inside lazy values and templates,
// which have no way to return one.
type aborted struct{ err error }

// Abort unwinds the stack to the nearest Catch that expects err.
func Abort(err error) { panic(aborted{err}) }

// Must returns value, or aborts with err.
func Must[T any](value T, err error) T {
	if err != nil {
		Abort(err)
	}
	return value
}

// Catch calls f, and returns the error that it aborted with if that is expected. A nil expected takes any.
func Catch(expected func(error) bool, f func()) (err error) {
	defer func() {
		cause := recover()
		if abort, ok := cause.(aborted); ok && (expected == nil || expected(abort.err)) {
			err = abort.err
		} else if cause != nil {
			panic(cause)
		}
	}()
	f()
	return nil
}
