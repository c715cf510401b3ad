package http

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const (
	defaultInterval = 60
	defaultMaxPolls = 1000
)

// Poll is the task.Call of HTTP_POLL. Each of its runs is one poll, and the engine stores their count and the wait between them.
type Poll struct{ HTTP *Call }

// polling is what an HTTP_POLL's input has beside the call.
type polling struct {
	condition, strategy string
	seconds, maxPolls   int64
}

func parsePolling(input any) (p polling, err error) {
	p.condition = asText(option(input, "terminationCondition"))
	if strings.TrimSpace(p.condition) == "" {
		return p, errors.New("terminationCondition is missing")
	}
	if p.strategy, err = kind.PollingStrategy(asText(option(input, "pollingStrategy"))); err != nil {
		return p, fmt.Errorf("pollingStrategy %w", err)
	}
	p.seconds, p.maxPolls = defaultInterval, defaultMaxPolls
	var ok bool
	if given := option(input, "pollingInterval"); given != nil {
		if p.seconds, ok = jsonv.AsInt(given); !ok || p.seconds < 0 {
			return p, errors.New("pollingInterval must be a number of seconds")
		}
	}
	if given := option(input, "maxPollCount"); given != nil {
		if p.maxPolls, ok = jsonv.AsInt(given); !ok || p.maxPolls < 1 {
			return p, errors.New("maxPollCount must be a whole number, 1 or more")
		}
	}
	return p, nil
}

// wait is the time after poll n, from 1.
func (p polling) wait(n int) time.Duration {
	seconds := float64(max(p.seconds, 1))
	switch p.strategy {
	case kind.LinearBackoff:
		seconds *= float64(n)
	case kind.ExponentialBackoff:
		seconds = math.Ldexp(seconds, n-1)
	}
	return time.Duration(min(seconds, maxTimeout.Seconds())) * time.Second
}

// Run makes one poll.
func (h Poll) Run(ctx context.Context, request task.Request) task.Result {
	call, err := parseCall(request.Input)
	p, pollingErr := parsePolling(request.Input)
	if err = errors.Join(err, pollingErr); err != nil {
		return task.Result{Failed: true, Reason: "Invalid HTTP_POLL task input: " + err.Error(), Output: []byte("{}")}
	}
	call.takesAny = true
	a := h.HTTP.send(ctx, call)
	if a.err != nil {
		result := a.failure(request)
		if errors.Is(a.err, outbound.ErrDenied) || errors.Is(a.err, errTooLarge) { // waiting mends neither
			return result
		}
		return p.again(request, result, fmt.Sprintf("%.*s", maxReasonRunes, a.err))
	}
	result := task.Result{Output: a.render(a.text), Release: a.release, InDoubt: true}
	verdict, err := request.Eval(ctx, eval.Request{
		Language: eval.JavaScript, Source: p.condition, Input: jsonv.NewObject("input", request.Input, "output", jsonv.Raw(result.Output)),
	})
	if a.isError() { // only the condition sees it as it came
		result.Output = a.output(request)
	}
	if fault, ok := errors.AsType[*eval.Error](err); ok {
		result.Failed, result.Reason = true, fmt.Sprintf("The terminationCondition failed on the reply %s: %s", status(a.Response), fault.Message)
		return result
	} else if err != nil {
		return task.Result{Requeue: err, Release: a.release}
	}
	switch string(verdict) {
	case "true", "1", "1.0":
	case "false", "0", "0.0", "-0.0":
		return p.again(request, result, "the reply "+status(a.Response)+" did not meet the terminationCondition")
	case "-1", "-1.0":
		result.Failed, result.Reason = true, "The terminationCondition gave -1 on the reply "+status(a.Response)
	default:
		result.Failed, result.Reason = true, "The terminationCondition must give true, false, 1, 0 or -1, but gave "+describe(verdict)
	}
	return result
}

// again asks for the next poll, or gives up.
func (p polling) again(request task.Request, result task.Result, why string) task.Result {
	n := request.Task.Rounds + 1
	result.Failed, result.Reason = int64(n) >= p.maxPolls, strings.ToValidUTF8(fmt.Sprintf("Poll %d of %d: %s", n, p.maxPolls, why), "\uFFFD")
	if result.Failed {
		result.Reason = "Gave up at maxPollCount. " + result.Reason
	} else {
		result.Again = p.wait(n)
	}
	return result
}

// describe quotes no text of the reply, whose masked fields a reason must not show.
func describe(verdict jsonv.Raw) string {
	switch jsonv.Open(verdict).(type) {
	case nil:
		return "null or undefined"
	case string:
		return "a string"
	case jsonv.Number:
		return "another number"
	}
	return "an object or a list"
}
