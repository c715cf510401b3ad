package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// The kinds of failure, for [errors.Is].
var (
	ErrInvalid  = errors.New("invalid")
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	ErrTooLarge = errors.New("too large")
	ErrTooMany  = errors.New("too many")
	// ErrUnauthorized is a key that is missing or not valid, and ErrForbidden one that may not make the call.
	ErrUnauthorized = errors.New("unauthorized")
	ErrForbidden    = errors.New("forbidden")
	// ErrUnavailable is a server that did not answer, or that said to try later.
	ErrUnavailable = errors.New("the server is unavailable")
)

var kinds = map[int]error{
	http.StatusBadRequest: ErrInvalid, http.StatusNotFound: ErrNotFound, http.StatusConflict: ErrConflict,
	http.StatusUnauthorized: ErrUnauthorized, http.StatusForbidden: ErrForbidden,
	http.StatusRequestEntityTooLarge: ErrTooLarge, http.StatusTooManyRequests: ErrTooMany,
	http.StatusBadGateway: ErrUnavailable, http.StatusServiceUnavailable: ErrUnavailable, http.StatusGatewayTimeout: ErrUnavailable,
}

// Error is the server's answer that a call failed.
type Error struct {
	Status  int
	Message string
	// Violations are the rules that a definition or a request breaks.
	Violations []model.ValidationError
	// Foreign is true if the answer is not in the server's own form, and so is likely a proxy's.
	Foreign bool

	// overloaded is a 429 from a busy server, which did nothing, as against one from a workflow's rate limit.
	overloaded bool
}

func (e *Error) Error() string {
	if len(e.Violations) == 0 {
		return e.Message
	}
	texts := make([]string, len(e.Violations))
	for i, violation := range e.Violations {
		texts[i] = violation.Path + ": " + violation.Message
	}
	return strings.Join(texts, "; ")
}

// Unwrap returns the kind of failure that Status stands for, if any.
func (e *Error) Unwrap() error { return kinds[e.Status] }

// Is makes an overloaded server an [ErrUnavailable] too.
func (e *Error) Is(kind error) bool { return e.overloaded && kind == ErrUnavailable }

// RunError is a run that ended in another way than COMPLETED.
type RunError struct {
	WorkflowID string
	Status     model.WorkflowStatus
	Reason     string
}

func (e *RunError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("run %s is %s: %s", e.WorkflowID, e.Status, e.Reason), ": ")
}

func refusal(response *http.Response, body []byte) *Error {
	status := response.StatusCode
	var reply model.Error
	_ = json.Unmarshal(body, &reply) // a proxy answers with a page, of which the status says enough
	summary := fmt.Sprintf("status %d %s", status, http.StatusText(status))
	if location := response.Header.Get("Location"); location != "" {
		summary += ", pointing to " + location
	}
	foreign := reply.Message == ""
	reply.Status, reply.Message = status, cmp.Or(reply.Message, summary)
	refused := errorOf(&reply)
	refused.Foreign = foreign
	return refused
}

func errorOf(reply *model.Error) *Error {
	return &Error{
		Status: reply.Status, Message: reply.Message, Violations: reply.ValidationErrors,
		overloaded: reply.Status == http.StatusTooManyRequests && reply.Retryable,
	}
}

// errAlone tells a call that the request which it shared has had no effect, and that it must make its own.
var errAlone = errors.New("the call must be made alone")

// sharedFailure returns what the failure of a shared request means for each of its calls.
// A refusal may be the fault of one of them, or of their sum.
func sharedFailure(err error) error {
	if refused, ok := errors.AsType[*Error](err); ok && refused.Status < http.StatusInternalServerError && !refused.overloaded {
		return errAlone
	}
	return err
}

func unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return err // waiting would not help
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}
