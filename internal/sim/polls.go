package sim

import (
	"context"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// poll is a task whose call asks to be made again, a few times.
func (a *generator) poll(at spot) []object {
	task := a.task(at, model.TypeHTTPPoll, object{
		"uri": "http://remote.invalid/", "method": "GET", "terminationCondition": "true", "rounds": 1 + a.IntN(3), "body": a.input(),
	})
	task["asyncComplete"] = a.chance(0.1)
	return a.withPolicies(task)
}

// polled answers HTTP_POLL tasks as remote does, but only after their rounds.
type polled struct{ remote }

func (p polled) Run(ctx context.Context, request task.Request) task.Result {
	w, t := p.node.w, request.Task
	if t.N%2 == 0 { // as an SQL statement does, so that a claimed attempt is written while anything else may happen to it
		if held, err := request.Intend("sim", []byte(`{"intended":true}`)); !held {
			return task.Result{Retry: true, Requeue: err}
		}
		w.tally["intent stored"]++
	}
	result := p.remote.Run(ctx, request)
	if t.Rounds > 0 {
		delete(w.ledger.denied, t.Address()) // this call had no effect, but the earlier ones had
		w.tally["call made again"]++
	}
	rounds, _ := jsonv.Member(request.Input, "rounds")
	if count, _ := jsonv.AsInt(rounds); !result.Failed && int64(t.Rounds) < count {
		result.Again = time.Duration(w.between(1, 2500)) * time.Millisecond
		result.Output = fmt.Appendf(nil, `{"round":%d,"body":%q}`, t.Rounds, padding(w.random))
	}
	return result
}
