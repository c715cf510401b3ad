package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// awaited names the task that must be open before the step's time begins to count.
func (s *Step) awaited() string {
	return cmp.Or(s.WaitFor, model.Value(cmp.Or(s.Approve, s.Reject)).Task)
}

func (p *player) stepPath() string { return fmt.Sprintf("%s.steps[%d]", p.path, p.taken) }

// step takes the next step if its time has come. Otherwise it returns when that will be, if it can tell.
func (p *player) step(ctx context.Context, open []*state.Task) (taken bool, due int64, err error) {
	if p.taken == len(p.test.Steps) {
		return false, never, nil
	}
	s := p.test.Steps[p.taken]
	if name := s.awaited(); p.stepDue == never && (name == "" || findOpen(open, name) != nil) {
		p.stepDue = p.clock.Now() + s.After.millis()
	}
	if p.stepDue > p.clock.Now() {
		return false, p.stepDue, nil
	}
	if s.Expect != nil {
		err = p.check(ctx, p.stepPath()+".expect", s.Expect)
	} else if err = p.clock.do(ctx, func() error { return p.act(ctx, s, open) }); err != nil && ctx.Err() == nil {
		err = p.problem(p.stepPath(), "%v", p.api.Reword(ctx, err))
	}
	p.taken, p.stepDue = p.taken+1, never
	return true, never, err
}

func findOpen(open []*state.Task, name string) *state.Task {
	return slice.Find(open, func(t *state.Task) bool { return !t.Deferred && isNamed(t, name) })
}

func (p *player) act(ctx context.Context, s *Step, open []*state.Task) error {
	switch {
	case s.Event != nil || s.Webhook != nil:
		return p.trigger(ctx, s.Trigger)
	case s.Signal != nil:
		return p.signal(ctx, s.Signal)
	case s.Approve != nil:
		return p.decide(ctx, s.Approve, model.TaskCompleted, open)
	case s.Reject != nil:
		return p.decide(ctx, s.Reject, model.TaskFailed, open)
	case s.Skill != nil:
		var answers []model.SkillAnswer
		err := p.api.Ask(ctx, &answers, connect.Request{Method: http.MethodPost, Path: []string{"workflow", p.id, "skills"}, Body: []*model.Skill{s.Skill}})
		if err == nil && !answers[0].Verdict.Accepted() && answers[0].Verdict != model.SkillDuplicate {
			err = fmt.Errorf("the skill is %s: %s", answers[0].Verdict, answers[0].Reason)
		}
		return err
	case s.Cancel != nil:
		return p.api.Cancel(ctx, p.id, s.Cancel.Reason)
	}
	return nil
}

func (p *player) payload(m *Message) model.Object {
	return bytes.ReplaceAll(m.Payload, []byte("${workflow.workflowId}"), []byte(p.id))
}

func (p *player) trigger(ctx context.Context, t Trigger) error {
	message, event := t.Event, model.Value(t.Event).Name
	if t.Webhook != nil {
		message, event = t.Webhook, (&model.Webhook{Name: t.Webhook.Name}).Event()
	}
	if !slices.Contains(p.events, event) {
		return fmt.Errorf("no active handler or webhook among the definitions is for the event %q%s", event, suggest(event, p.events))
	}
	return p.publish(ctx, event, message.ID, p.payload(message))
}

func (p *player) publish(ctx context.Context, event, id string, payload []byte) error {
	_, err := p.api.Send(ctx, connect.Request{Method: http.MethodPost, Path: []string{"event", "publish"}, Body: model.PublishRequest{Event: event, ID: id, Payload: payload}})
	return err
}

func (p *player) signal(ctx context.Context, m *Message) error {
	answers, err := p.api.SendSignals(ctx, model.Signal{RunTarget: model.RunTarget{WorkflowID: p.id}, Name: m.Name, ID: m.ID, Payload: p.payload(m)})
	if err == nil && answers[0].Verdict != model.SignalAccepted && answers[0].Verdict != model.SignalDuplicate {
		err = fmt.Errorf("the signal is not accepted: %s %s", answers[0].Verdict, answers[0].Reason)
	}
	return err
}

func (p *player) decide(ctx context.Context, a *Answer, status model.TaskStatus, open []*state.Task) error {
	switch t := findOpen(open, a.Task); {
	case t == nil:
		return errors.New("the task " + a.Task + " is not open at this time")
	case t.Type != model.TypeHuman:
		return fmt.Errorf("%s is a %s task, not a HUMAN one: give it a mock", a.Task, t.Type)
	default:
		return p.api.Answer(ctx, t.ID(), model.Answer{Status: status, Output: a.Output, Reason: a.Reason})
	}
}

// missedStep says why the next step will never be taken.
func (p *player) missedStep(how string) *Problem {
	name := p.test.Steps[p.taken].awaited()
	if p.outline.kindsOf(name) == nil {
		return p.problem(p.stepPath(), "it waits for %s, but %s", name, p.outline.noSuchTask(name))
	}
	return p.problem(p.stepPath(), "it waits for %s, but the run %s", name, how)
}
