package decider

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
)

// runFault is why the flow cannot go on, however often it is decided again. It fails the run, where the World's errors do not.
type runFault string

func (f runFault) Error() string { return string(f) }

func isRunFault(err error) bool {
	_, is := errors.AsType[runFault](err)
	return is || graph.IsTooLarge(err)
}

// abort gives up the step under way.
func abort(format string, args ...any) { graph.Abort(runFault(fmt.Sprintf(format, args...))) }

func must[T any](value T, err error) T { return graph.Must(value, err) }

// guard calls f for an exported method. Whatever unwinds that far, a bug too, becomes a *DirtyError.
func guard(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &DirtyError{fmt.Errorf("decider: %v\n%s", cause, debug.Stack())}
		}
	}()
	switch err = graph.Catch(nil, f); {
	case err == nil:
		return nil
	case isRunFault(err):
		return &DirtyError{fault.Invalid("%v", err)}
	}
	return &DirtyError{err}
}
