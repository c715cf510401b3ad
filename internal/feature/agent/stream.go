package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const (
	quietInterval = 15 * time.Second
	// asideInterval is how often a stream that waits in one branch looks for questions in the others.
	asideInterval = time.Second
)

// Listener takes a run's events.
type Listener interface {
	Event(event *model.AgentEvent) error
	// Quiet is called before the first event, and when a while has passed without one.
	Quiet() error
}

// Follow gives a listener the events after an id, until the run has ended.
//
// Events are read from attempts, in the order of their numbers and with a sub-agent's in the place of its attempt.
// An attempt is waited for before any later one is looked at. So the order does not depend on when or where the run
// is read, and an event's position is its id. Only a question cannot wait its turn: see tellQuestions.
func (s *Service) Follow(ctx context.Context, id string, after int64, listener Listener) error {
	run, err := s.host.Header(ctx, id)
	if err != nil {
		return err
	}
	if err := listener.Quiet(); err != nil {
		return err
	}
	st := &stream{Service: s, ctx: ctx, after: after, listener: listener, lastSent: s.host.Now(), top: run.Key, told: map[state.TaskAddress]bool{}}
	w := &walk{stream: st, id: id}
	if err := w.all(); err != nil {
		return err
	}
	last := &model.AgentEvent{Type: model.AgentError, Timestamp: w.run.EndTime, Content: cmp.Or(w.run.Reason, "The run is "+string(w.run.Status))}
	if w.run.Status == model.WorkflowCompleted {
		last.Type, last.Content = model.AgentDone, ""
	}
	if err := w.read(func(source graph.Source) { last.Output = shown(source, w.run.Output, w.run.Masked) }); err != nil {
		return err
	}
	return w.emit(last)
}

// stream is one listener's way through a run and its sub-agents.
type stream struct {
	*Service
	ctx          context.Context
	listener     Listener
	after, count int64
	lastSent     int64
	top          state.Key
	// told has the questions that the listener has had, and lookedAside is when other branches were last searched for some.
	told        map[state.TaskAddress]bool
	lookedAside int64
}

// walk is the part of a stream that goes through one run.
type walk struct {
	*stream
	id string
	// run is as of the cursor, or later.
	run    *state.Run
	cursor string
	// calls are those of the present turn, by id.
	calls map[string]model.AgentToolCall
	// inBranch is true if the run is one of several side by side, and forked if it has such branches itself.
	inBranch, forked bool
}

func (w *walk) parallel() bool { return w.inBranch || w.forked || len(w.calls) > 1 }

func (w *walk) emit(event *model.AgentEvent) error {
	if w.count++; w.count <= w.after {
		return nil
	}
	event.ID, event.ExecutionID, w.lastSent = w.count, w.id, w.host.Now()
	return w.listener.Event(event)
}

func (w *walk) read(use func(graph.Source)) error { return w.host.Read(w.ctx, w.run.Key, use) }

// awaitChange returns at once the first time, and then when the run has moved.
func (w *walk) awaitChange() (err error) {
	for {
		until := w.lastSent + quietInterval.Milliseconds()
		var aside []*state.Task
		if w.parallel() && w.cursor != "" {
			if until = min(until, w.lookedAside+asideInterval.Milliseconds()); until <= w.host.Now() {
				if aside, err = w.openWithin(w.ctx, w.top); err != nil {
					return err
				}
				w.lookedAside = w.host.Now()
			}
		}
		changed, err := w.runs.AwaitChanges(w.ctx, []string{w.id}, map[string]string{w.id: w.cursor}, time.Duration(until-w.host.Now())*time.Millisecond)
		switch {
		case err != nil:
			return err
		case len(changed) > 0:
			w.cursor = changed[w.id]
			w.run, err = w.host.Header(w.ctx, w.id)
			return err
		case w.host.Now() < until:
			return fault.Unavailable("the node is stopping")
		}
		// This run has not moved since they were read, so those that are new are in other branches.
		if err = w.tellQuestions(aside); err == nil && w.host.Now() >= w.lastSent+quietInterval.Milliseconds() {
			w.lastSent, err = w.host.Now(), w.listener.Quiet()
		}
		if err != nil {
			return err
		}
	}
}

// tellQuestions sends, without an id, the questions among some open attempts that the listener has not had.
func (st *stream) tellQuestions(open []*state.Task) error {
	for _, t := range open {
		if !waits(t) || st.told[t.Address()] {
			continue
		}
		event, err := st.question(t)
		if err == nil {
			st.told[t.Address()], st.lastSent, err = true, st.host.Now(), st.listener.Event(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (st *stream) question(t *state.Task) (*model.AgentEvent, error) {
	event := &model.AgentEvent{Type: model.AgentWaiting, ExecutionID: t.RunID, Timestamp: t.ScheduledTime}
	return event, st.host.Read(st.ctx, t.Run, func(source graph.Source) { event.PendingTool = pendingToolOf(source, t) })
}

// waiting tells of a question in its place. An answer that names no task goes to the oldest, so older ones come first.
func (w *walk) waiting(t *state.Task) error {
	// One that has been answered may have been sent ahead before the listener resumed.
	if w.told[t.Address()] || w.parallel() && w.after > 0 && !t.Open() {
		w.count++
		return nil
	}
	if w.parallel() && t.Open() && w.count >= w.after {
		open, err := w.openWithin(w.ctx, w.top)
		if err == nil {
			err = w.tellQuestions(open[:max(slices.IndexFunc(open, func(other *state.Task) bool { return other.Address() == t.Address() }), 0)])
		}
		if err != nil {
			return err
		}
	}
	event, err := w.question(t)
	if err != nil {
		return err
	}
	w.told[t.Address()] = true
	return w.emit(event)
}

// all returns once the run has ended.
func (w *walk) all() error {
	if err := w.awaitChange(); err != nil {
		return err
	}
	for seen := 0; ; {
		ended := w.run.Status.Terminal() // before the attempts are read, so that none comes after them
		page, err := w.host.Store.Tasks(w.ctx, w.run.Key, state.Select{After: seen, Limit: pageOfAttempts})
		if err != nil || ended && len(page) == 0 {
			return err
		}
		for _, t := range page {
			if err := w.attempt(t); err != nil {
				return err
			}
			seen = t.N
		}
		if len(page) == 0 {
			if err := w.awaitChange(); err != nil {
				return err
			}
		}
	}
}

// until returns an attempt once it has ended, its run has, or something holds of it.
func (w *walk) until(t *state.Task, holds func(*state.Task) bool) (*state.Task, error) {
	for t.Open() && !holds(t) {
		ended := w.run.Status.Terminal()
		found, err := w.host.Store.Tasks(w.ctx, t.Run, state.Select{Numbers: []int{t.N}})
		if err != nil || len(found) == 0 {
			return t, err
		}
		if t = found[0]; ended || !t.Open() || holds(t) {
			break
		}
		if err := w.awaitChange(); err != nil {
			return t, err
		}
	}
	return t, nil
}

func never(*state.Task) bool { return false }

func (w *walk) attempt(t *state.Task) error {
	call, isTool := w.calls[t.Ref]
	isTool = isTool && t.Forked()
	var events []*model.AgentEvent
	if isTool {
		events = append(events, &model.AgentEvent{Type: model.AgentToolCalled, ToolName: call.Name, Args: call.Args})
	}
	err := w.read(func(source graph.Source) {
		switch t.Type {
		case model.TypeLLMChatComplete:
			events = append(events, &model.AgentEvent{Type: model.AgentThinking, Content: t.Name()})
		case model.TypeFork:
			w.forked = w.forked || graph.NodeOf(source, t).Kind == model.TypeForkJoin
		case model.TypeSubWorkflow:
			if !isTool || strings.HasPrefix(call.Name, agent.TransferPrefix) {
				events = append(events, &model.AgentEvent{Type: model.AgentHandoff, Target: jsonv.Text(source.Open(t.Input), "subWorkflowName")})
			}
		}
	})
	for _, event := range events {
		if event.Timestamp = t.ScheduledTime; err == nil {
			err = w.emit(event)
		}
	}
	switch {
	case err != nil:
	case t.Type == model.TypeSubWorkflow:
		t, err = w.child(t)
	case t.Type == model.TypeHuman || t.Type == model.TypePull:
		err = w.waiting(t)
	}
	switch {
	case err != nil:
		return err
	case isTool:
		return w.toolResult(t, call.Name)
	case t.Type == model.TypeAgentStep:
		return w.step(t)
	case t.Type == model.TypeLLMChatComplete:
		return w.condensation(t)
	}
	return nil
}

func (w *walk) condensation(t *state.Task) error {
	t, err := w.until(t, never)
	var condensed bool
	if err == nil {
		err = w.read(func(source graph.Source) {
			condensed = !jsonv.IsNull(jsonv.Get(source.Open(t.Output), "_condensation"))
		})
	}
	if err != nil || !condensed {
		return err
	}
	return w.emit(&model.AgentEvent{Type: model.AgentCondensed, Timestamp: t.EndTime, Content: t.Name()})
}

func (w *walk) child(t *state.Task) (*state.Task, error) {
	t, err := w.until(t, func(t *state.Task) bool { return t.Child.Started() })
	if err != nil || t.Child.Key == 0 {
		return t, err
	}
	if err := (&walk{stream: w.stream, id: t.Child.ID, inBranch: w.parallel()}).all(); !errors.Is(err, fault.ErrNotFound) { // it may have been removed
		return t, err
	}
	return t, nil
}

func (w *walk) toolResult(t *state.Task, name string) error {
	t, err := w.until(t, never)
	if err != nil || t.Open() || t.Status == model.TaskCanceled {
		return err
	}
	result := jsonv.NewObject("status", string(model.TaskFailed), "error", t.Reason)
	if t.Status == model.TaskCompleted {
		err = w.read(func(source graph.Source) {
			output, _ := jsonv.AsObject(jsonv.NewDoc(shown(source, t.Output, t.Masked)))
			result = output.Clone()
			result.Delete("_state_updates")
		})
	}
	if err != nil {
		return err
	}
	return w.emit(&model.AgentEvent{Type: model.AgentToolResult, Timestamp: t.EndTime, ToolName: name, Result: jsonv.Encode(result)})
}

// step learns a turn's calls, and tells of a guardrail's verdict.
func (w *walk) step(t *state.Task) error {
	t, err := w.until(t, never)
	if err != nil {
		return err
	}
	var event *model.AgentEvent
	err = w.read(func(source graph.Source) {
		switch name := jsonv.Text(jsonv.NewDoc(graph.NodeOf(source, t).Task.InputParameters), step.Key); name {
		case step.Dispatch:
			w.calls = map[string]model.AgentToolCall{}
			calls, _ := jsonv.AsList(jsonv.Get(jsonv.NewDoc(shown(source, t.Output, t.Masked)), "calls"))
			for _, call := range calls {
				w.calls[jsonv.Text(call, "id")] = toolCallIn(call)
			}
		case step.Judge:
			event = verdictIn(jsonv.NewDoc(shown(source, t.Output, t.Masked)))
		}
	})
	if err != nil || event == nil {
		return err
	}
	event.Timestamp = t.EndTime
	return w.emit(event)
}

// verdictIn returns nil for a guardrail that had nothing to check.
func verdictIn(output *jsonv.Doc) *model.AgentEvent {
	name := jsonv.Text(output, "guardrailName")
	switch {
	case name == "":
		return nil
	case step.Text(jsonv.Get(output, "passed")) == "true":
		return &model.AgentEvent{Type: model.AgentGuardrailPass, GuardrailName: name}
	}
	return &model.AgentEvent{Type: model.AgentGuardrailFail, GuardrailName: name, Content: jsonv.Text(output, "message")}
}
