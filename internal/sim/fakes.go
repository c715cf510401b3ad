package sim

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

const (
	// brokenScript always throws.
	brokenScript = "broken()"
	// slowScript gives false after slowScriptMillis.
	slowScript       = "slow()"
	slowScriptMillis = 3000
)

// scripts evaluates the forms that the generator writes: a path, a path below a number, and the two above.
type scripts struct{ node *node }

func (scripts) Detach(_ context.Context, request eval.Request) (eval.Request, error) {
	request.Input = jsonv.Raw(jsonv.Encode(request.Input))
	return request, nil
}

func (s scripts) Eval(ctx context.Context, request eval.Request) (jsonv.Raw, error) {
	w := s.node.w
	if !w.recovering && w.chance(0.03) { // too long for a decision to wait
		w.wait(ctx, nil, w.now+600)
	}
	if !w.recovering && w.chance(w.storeFaults) {
		return nil, errInjected
	}
	if request.Language == eval.Schema {
		return violationsOfForm(request.Input), nil
	}
	if request.Source == slowScript {
		w.tally[slowScript]++
		w.wait(ctx, nil, w.now+slowScriptMillis)
		return jsonv.Raw("false"), ctx.Err()
	}
	if request.Source == brokenScript {
		return nil, &eval.Error{Kind: eval.Syntax, Message: "broken is not defined"}
	}
	if result, isCondition := noneIsFalse(request.Source, request.Input); isCondition {
		return result, nil
	}
	path, bound, compares := strings.Cut(strings.TrimPrefix(request.Source, "return "), " < ")
	value := request.Input
	for _, key := range strings.Split(path, ".")[1:] {
		value, _ = jsonv.Member(value, key)
	}
	if compares {
		number, _ := jsonv.AsInt(value)
		limit, err := strconv.ParseInt(bound, 10, 64)
		return jsonv.Encode(number < limit), err
	}
	if request.Language == eval.JQ {
		value = []any{value}
	}
	return jsonv.Encode(value), nil
}

// remote answers HTTP tasks, sometimes after longer than a call's lease.
type remote struct{ node *node }

func (r remote) Run(ctx context.Context, request task.Request) task.Result {
	w := r.node.w
	w.ledger.act(request.Task)
	took := w.between(1, 300)
	if !w.recovering && w.chance(w.workerFaults) {
		took = w.between(1000, 11_000)
	}
	w.wait(ctx, nil, w.now+int64(took))
	if !w.recovering && w.chance(w.workerFaults) {
		if took%2 == 0 {
			return task.Result{Failed: true, InDoubt: true, Reason: "read timed out"}
		}
		w.ledger.denied[request.Task.Address()] = true
		return task.Result{Failed: true, Reason: "503", Output: []byte(`{"response":"503"}`)}
	}
	return task.Result{Output: fmt.Appendf(nil, `{"response":{"statusCode":200,"body":%q}}`, padding(w.random))}
}
