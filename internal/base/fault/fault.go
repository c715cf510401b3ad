// Package fault classifies the errors that a caller can act on, so that each
// becomes an HTTP status in one place.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
)

// The kinds of fault. Test for one with errors.Is.
var (
	ErrInvalid     = errors.New("invalid request")
	ErrForbidden   = errors.New("forbidden")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrChanged     = errors.New("changed since it was read")
	ErrTooLarge    = errors.New("too large")
	ErrTooMany     = errors.New("too many")
	ErrUnavailable = errors.New("unavailable")
	// ErrUnverified is a webhook's delivery that does not prove who sent it.
	ErrUnverified = errors.New("unverified")
)

type kindError struct {
	kind  error
	cause error
}

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// New returns an error of the given kind whose text is only the message.
func New(kind error, format string, args ...any) error {
	return &kindError{kind: kind, cause: fmt.Errorf(format, args...)}
}

// Invalid reports a request that can never succeed as it stands.
func Invalid(format string, args ...any) error { return New(ErrInvalid, format, args...) }

// Forbidden reports a request that its sender may not make.
func Forbidden(format string, args ...any) error { return New(ErrForbidden, format, args...) }

// NotFound reports a missing object.
func NotFound(format string, args ...any) error { return New(ErrNotFound, format, args...) }

// Conflict reports a request that the object's present state forbids.
func Conflict(format string, args ...any) error { return New(ErrConflict, format, args...) }

// Unavailable reports a passing fault: the same request may succeed later.
func Unavailable(format string, args ...any) error { return New(ErrUnavailable, format, args...) }

// IsRefusal reports whether err is the caller's to mend, so that trying again would not help.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrInvalid) || errors.Is(err, ErrForbidden) || errors.Is(err, ErrNotFound) || errors.Is(err, ErrConflict) ||
		errors.Is(err, ErrChanged) || errors.Is(err, ErrTooLarge) || errors.Is(err, ErrTooMany)
}

// Violation is one broken rule, at a JSON path such as tasks[1].sink.
type Violation struct {
	Path         string `json:"path"`
	Message      string `json:"message"`
	InvalidValue string `json:"invalidValue,omitempty"`
}

// Violations is the error that lists every broken rule of one document. Its kind is ErrInvalid.
type Violations []Violation

func (v Violations) Error() string {
	return strings.Join(slice.Map(v, func(one Violation) string { return one.Path + ": " + one.Message }), "; ")
}

// Unwrap gives the kind.
func (Violations) Unwrap() error { return ErrInvalid }

// Err returns v as an error, or nil if it is empty.
func (v Violations) Err() error {
	if len(v) == 0 {
		return nil
	}
	return v
}

// Need adds a violation unless something holds.
func (v *Violations) Need(holds bool, path, message string) {
	if !holds {
		*v = append(*v, Violation{Path: path, Message: message})
	}
}
