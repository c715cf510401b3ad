package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

var (
	errForbidden  = auth.ErrForbidden
	errMethod     = errors.New("method not allowed")
	errSlowClient = errors.New("slow client")
	// errOverloaded is a request that was refused before it had any effect, and may be sent again.
	errOverloaded = errors.New("overloaded")
)

func isLate(err error) bool { return errors.As(err, new(route.LateError)) }

// statuses is searched in order. Any other error is a 500.
var statuses = []struct {
	kind   error
	status int
}{
	{fault.ErrInvalid, http.StatusBadRequest},
	{auth.ErrNoKey, http.StatusUnauthorized},
	{fault.ErrUnverified, http.StatusUnauthorized},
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
	for _, row := range statuses {
		if errors.Is(err, row.kind) {
			return row.status
		}
	}
	return http.StatusInternalServerError
}

// fail answers with an error.
func (c *call) fail(err error) {
	c.LogUnexpected(err)
	if c.reply.begun() {
		return
	}
	if errors.As(err, new(route.TextError)) {
		c.reply.send(statusOf(err), textType, []byte(err.Error()))
		return
	}
	reply := c.errorReply(err)
	if reply.Retryable {
		c.reply.Header().Set("Retry-After", "1")
	} else if errors.Is(err, auth.ErrTooManyFailures) {
		c.reply.Header().Set("Retry-After", strconv.Itoa(int(auth.FailureWindow.Seconds())))
	}
	switch reply.Status {
	case http.StatusUnauthorized:
		if errors.Is(err, fault.ErrUnverified) {
			break // no key would help
		}
		reply.Error = "INVALID_TOKEN" // on either, Conductor's SDKs sign in again
		if errors.Is(err, auth.ErrExpired) {
			reply.Error = "EXPIRED_TOKEN"
		}
		c.reply.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusRequestEntityTooLarge, http.StatusRequestTimeout:
		c.reply.Header().Set("Connection", "close") // rather than read the rest of the body
	}
	if body, err := wire.Encode(reply); err == nil {
		c.reply.send(reply.Status, jsonType, body)
	} else {
		c.reply.send(reply.Status, nil, nil)
	}
}

func (c *call) errorReply(err error) *model.Error {
	reply := &model.Error{Status: statusOf(err), Message: err.Error(), Instance: c.Instance}
	if violations, ok := errors.AsType[fault.Violations](err); ok {
		reply.Message, reply.Instance = "Validation failed, check below errors for detail.", ""
		for _, violation := range violations {
			reply.ValidationErrors = append(reply.ValidationErrors, model.ValidationError(violation))
		}
	}
	reply.Retryable = (reply.Status == http.StatusServiceUnavailable || errors.Is(err, errOverloaded) || isTooFast(err)) && !isLate(err)
	return reply
}

func isTooFast(err error) bool {
	refusal, over := errors.AsType[*state.QuotaError](err)
	return over && refusal.Name == state.StartsPerSecond
}

func (c *call) Describe(err error) *model.Error {
	if err == nil {
		return nil
	}
	c.LogUnexpected(err)
	c.guard.partForbidden = c.guard.partForbidden || errors.Is(err, errForbidden)
	return c.errorReply(err)
}

func (c *call) LogUnexpected(err error) {
	if panicked, ok := errors.AsType[route.PanicError](err); ok {
		c.logger().Error("request panicked", "panic", panicked.Cause, "stack", panicked.Stack)
	} else if statusOf(err) == http.StatusInternalServerError {
		c.logger().Error("request failed", "error", err)
	}
}
