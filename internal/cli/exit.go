package cli

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

// exit is a command's own choice of code. Without a cause, nothing is printed.
type exit struct {
	code  int
	cause error
}

func (e *exit) Error() string { return fmt.Sprintf("exit code %d: %v", e.code, e.cause) }

// finish prints what a command has failed with, and returns the exit code.
func finish(err error, out *terminal.Output) int {
	code := 0
	if chosen, ok := errors.AsType[*exit](err); ok {
		code, err = chosen.code, chosen.cause
	} else if err = errors.Join(err, out.Err()); err != nil {
		code = ExitFailure
	}
	if err != nil {
		out.Fail(err)
	}
	return code
}
