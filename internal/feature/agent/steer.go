package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Response answers the oldest open HUMAN task of a run or its sub-agents.
type Response struct {
	Body model.Object
	// TaskID, if set, names the task, so that an answer which is sent twice cannot reach a later question.
	TaskID string
	// Unassigned is why the sender may not answer a task that has no assignees, or nil.
	Unassigned error
	// entries commit with the answer.
	entries []state.EntryWrite
}

// Respond is a conflict if the run waits for no answer.
func (s *Service) Respond(ctx context.Context, id string, response Response) error {
	run, err := s.host.Header(ctx, id)
	if err != nil {
		return err
	}
	open, err := s.openWithin(ctx, run.Key)
	t := slice.Find(open, func(t *state.Task) bool { return asksPerson(t) && (response.TaskID == "" || response.TaskID == t.ID()) })
	switch {
	case err != nil:
		return err
	case t == nil && response.TaskID != "":
		return fault.Conflict("the run %s of agent %s does not wait at the task %.100s", id, run.Name, response.TaskID)
	case t == nil:
		return fault.Conflict("the run %s of agent %s waits for no answer", id, run.Name)
	}
	answer := &model.Answer{Output: response.Body}
	err = s.host.Read(ctx, t.Run, func(source graph.Source) {
		if !jsonv.IsNull(jsonv.Get(jsonv.Get(kind.FormIn(source.Open(t.Input)).Clone(), "properties"), "approved")) {
			answer.Output = asApproval(response.Body)
		}
	})
	if err != nil {
		return err
	}
	return s.host.ApplyWithEntries(ctx, "", t.Run, decider.Answer{N: t.N, Answer: answer, Unassigned: response.Unassigned},
		func() []state.EntryWrite { return response.entries })
}

var verdicts = map[string]bool{
	"yes": true, "y": true, "approve": true, "approved": true, "true": true,
	"no": false, "n": false, "reject": false, "rejected": false, "false": false,
}

// asApproval reads an answer that is one plain word, as an AGENT task's prompt is. The form refuses any other text.
func asApproval(body model.Object) model.Object {
	answer, _ := jsonv.AsObject(jsonv.NewDoc(body))
	word := cmp.Or(jsonv.Text(answer, "result"), jsonv.Text(answer, "message"), jsonv.Text(answer, "output"))
	approved, isVerdict := verdicts[strings.ToLower(strings.TrimSpace(word))]
	if _, given := answer.Get("approved"); given || !isVerdict {
		return body
	}
	return jsonv.Encode(answer.Clone().SetAll(jsonv.NewObject("approved", approved)))
}

// Stop ends a run's loop after the present turn.
func (s *Service) Stop(ctx context.Context, id string) error {
	return s.setVariable(ctx, id, agent.StopVariable, true)
}

// Signal shows the model a message in its next turn. The SDKs send an empty one to clear the last, which needs no clearing here.
func (s *Service) Signal(ctx context.Context, id, message string) error {
	added := []any{}
	if message != "" {
		added = append(added, message)
	}
	return s.setVariable(ctx, id, agent.SignalVariable, added)
}

// setVariable adds to a list, and overwrites anything else. It also reaches the sub-agents that are at work, since theirs are the loops that are turning.
func (s *Service) setVariable(ctx context.Context, id, name string, value any) error {
	set := func(id string) error {
		return s.host.ApplyWithEntries(ctx, id, 0, &decider.SetVariables{Variables: jsonv.Encode(jsonv.NewObject(name, value)), Append: true}, nil)
	}
	run, err := s.host.Header(ctx, id)
	if err != nil {
		return err
	}
	if err := set(id); err != nil {
		return err
	}
	open, err := s.openWithin(ctx, run.Key)
	for _, t := range open {
		if t.Child.Key == 0 {
			continue
		}
		if failure := set(t.Child.ID); !fault.IsRefusal(failure) { // it may just have ended
			err = errors.Join(err, failure)
		}
	}
	return err
}
