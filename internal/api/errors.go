package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

var (
	errMethod = errors.New("method not allowed")
	errPanic  = errors.New("internal error; the server's log has the cause")
)

// lateError is the failure of a call that has had its effect. Sent again, it would start a second run or end the next task.
type lateError struct{ error }

func (e lateError) Unwrap() error { return e.error }

// failedAfter says what was done before err. It returns nil for nil.
func failedAfter(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return lateError{fmt.Errorf("%s, but reading the run failed: %w", fmt.Sprintf(format, args...), err)}
}

func isLate(err error) bool { return errors.As(err, new(lateError)) }

// statuses is searched in order. Any other error is a 500.
var statuses = []struct {
	kind   error
	status int
}{
	{fault.ErrInvalid, http.StatusBadRequest},
	{errNoKey, http.StatusUnauthorized},
	{errForbidden, http.StatusForbidden},
	{fault.ErrNotFound, http.StatusNotFound},
	{errMethod, http.StatusMethodNotAllowed},
	{errSlowClient, http.StatusRequestTimeout},
	{errOverloaded, http.StatusTooManyRequests},
	{fault.ErrConflict, http.StatusConflict},
	{fault.ErrChanged, http.StatusPreconditionFailed},
	{fault.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{fault.ErrTooMany, http.StatusTooManyRequests},
	{fault.ErrUnavailable, http.StatusServiceUnavailable},
	{context.Canceled, http.StatusServiceUnavailable},
	{context.DeadlineExceeded, http.StatusServiceUnavailable},
}

func statusOf(err error) int {
	for _, entry := range statuses {
		if errors.Is(err, entry.kind) {
			return entry.status
		}
	}
	return http.StatusInternalServerError
}

// fail answers with an error.
func (c *call) fail(err error) {
	c.logUnexpected(err)
	if c.replied != 0 {
		return
	}
	reply := model.Error{Status: statusOf(err), Message: err.Error(), Instance: c.Instance}
	if violations, ok := errors.AsType[fault.Violations](err); ok {
		reply.Message, reply.Instance = "Validation failed, check below errors for detail.", ""
		for _, violation := range violations {
			reply.ValidationErrors = append(reply.ValidationErrors, model.ValidationError(violation))
		}
	}
	reply.Retryable = (reply.Status == http.StatusServiceUnavailable || errors.Is(err, errOverloaded)) && !isLate(err)
	if reply.Retryable {
		c.writer.Header().Set("Retry-After", "1")
	}
	switch reply.Status {
	case http.StatusUnauthorized:
		reply.Error = "INVALID_TOKEN" // on which Conductor's SDKs sign in again
		c.writer.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusRequestEntityTooLarge, http.StatusRequestTimeout:
		c.writer.Header().Set("Connection", "close") // rather than read the rest of the body
	}
	if c.sendStatus(reply.Status, reply) != nil {
		c.write(reply.Status, nil, nil)
	}
}

// logUnexpected logs the errors that are the operator's business. A panic has been logged already.
func (c *call) logUnexpected(err error) {
	if statusOf(err) == http.StatusInternalServerError && !errors.Is(err, errPanic) {
		c.logger().Error("request failed", "error", err)
	}
}

func (c *call) panicked(cause any) error {
	c.logger().Error("request panicked", "panic", cause, "stack", string(debug.Stack()))
	return errPanic
}
