package route

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// ErrTooDeep is JSON that is refused for its depth.
var ErrTooDeep = errors.New("nested past the depth limit")

// ErrNoAddress is all that a Keyless route tells of a miss, so that a stranger does not learn which namespaces exist.
var ErrNoAddress = fault.NotFound("no webhook or file has this address")

// LateError is the failure of a call that has had its effect. Sent again, it would start a second run or end the next task.
type LateError struct{ Err error }

func (e LateError) Error() string { return e.Err.Error() }
func (e LateError) Unwrap() error { return e.Err }

// FailedAfter says what was done before err. It returns nil for nil.
func FailedAfter(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return LateError{fmt.Errorf("%s, but reading the run failed: %w", fmt.Sprintf(format, args...), err)}
}

// TextError is answered in plain text rather than JSON.
type TextError struct{ Err error }

func (e TextError) Error() string { return e.Err.Error() }
func (e TextError) Unwrap() error { return e.Err }

// PanicError keeps a panic's cause for the log, and from the caller.
type PanicError struct {
	Cause any
	Stack string
}

func (PanicError) Error() string { return "internal error; the server's log has the cause" }

// Contain returns a panic of act as an error. On a goroutine that a handler starts, a panic would end the process.
func Contain(act func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Panicked(cause)
		}
	}()
	return act()
}

// Panicked must be called from the deferred function that recovered.
func Panicked(cause any) error { return PanicError{cause, string(debug.Stack())} }
