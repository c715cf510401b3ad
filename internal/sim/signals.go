package sim

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/model"
)

var signalNames = []string{"x", "y"}

// startKey is the correlation id by which signals, and nothing else, start a workflow.
func startKey(workflow string) string { return "cart:" + workflow }

func (a *generator) pull(at spot) []object {
	return a.withPolicies(a.task(at, model.TypePull, object{
		"name": oneOf(a.random, "", signalNames[0], signalNames[1]), "batchSize": oneOf(a.random, 1, 1, 2, 100),
		"timeoutSeconds": oneOf(a.random, 0, 0, 1), "blocking": a.chance(0.9),
	}))
}

func (w *world) newSignal(target model.RunTarget, name string) *model.Signal {
	signal := &model.Signal{RunTarget: target, Name: name, ID: fmt.Sprint("signal", len(w.sentSignals.names))}
	w.sentSignals.names[signal.ID] = name
	if w.chance(0.1) {
		signal.Payload = encode(object{"pad": fmt.Sprintf("%9000d", 0)})
	}
	return signal
}

// sendSignals is the client that sends lists of signals: by id, by key, or racing itself to start a run.
func (w *world) sendSignals() {
	w.sleep(w.between(100, 1500))
	if w.recovering || len(w.oracle.runs) == 0 {
		return
	}
	var list []*model.Signal
	target := model.RunTarget{WorkflowID: oneOf(w.random, w.oracle.runs...).ID}
	for range w.between(1, 5) {
		if pulls := w.waitingPulls(); len(pulls) > 0 && w.chance(0.3) {
			target = model.RunTarget{WorkflowID: oneOf(w.random, pulls...).RunID}
		} else if w.chance(0.15) {
			target = model.RunTarget{CorrelationID: oneOf(w.random, picks...)}
		}
		list = append(list, w.newSignal(target, oneOf(w.random, signalNames...)))
	}
	if w.chance(0.1) {
		name := oneOf(w.random, w.library.workflows...).name
		for range 3 {
			racer := w.newSignal(model.RunTarget{CorrelationID: startKey(name)}, signalNames[0])
			racer.Start = &model.StartWorkflowRequest{Name: name, Input: encode(object{"pick": picks[0], "task": taskTypes[0]})}
			w.meanwhile(func() { w.signal(racer) })
		}
	}
	w.signal(list...)
}

// signal repeats a list after an outage, and sometimes without one.
func (w *world) signal(list ...*model.Signal) {
	for tries := 0; tries < 3 && !w.over; tries++ {
		var answers []model.SignalAnswer
		err := w.call(fmt.Sprintf("send %d signals from %s", len(list), list[0].ID), func(ctx context.Context, _ *engine.Engine) (err error) {
			answers, err = signal.New(w.current.node.host).Send(ctx, list, "")
			return err
		})
		for i := 0; err == nil && i < len(list) && !w.over; i++ {
			w.checkAnswer(list[i], answers[i])
		}
		if !errors.Is(err, fault.ErrUnavailable) && w.chance(0.8) {
			return
		}
	}
}

func (w *world) waitingPulls() []*state.Task {
	return w.oracle.openTasks(func(t *state.Task) bool { return t.Type == model.TypePull && t.Status == model.TaskInProgress })
}

// feedPulls sends, in the recovery, what each waiting pull asks for.
func (w *world) feedPulls() {
	w.sleep(w.between(100, 700))
	for _, t := range w.waitingPulls() {
		if name := textIn(t.Input.Data, "name"); w.recovering {
			w.signal(w.newSignal(model.RunTarget{WorkflowID: t.RunID}, max(name, signalNames[0])))
		}
	}
}
