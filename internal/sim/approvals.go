package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const answeredByAssignees = "only an assignee answers, and only with what fits"

// signedKey is what the one form of the simulation requires.
const signedKey = "signed"

var (
	assignee = &state.Actor{Name: "ada", Role: model.RoleViewer, Groups: []string{"finance"}}
	stranger = &state.Actor{Name: "group:finance", Role: model.RoleAdmin}
)

func (a *generator) humanInput() object {
	if a.chance(0.4) {
		return object{}
	}
	return object{"assignees": oneOf(a.random, "ada", "group:finance"), "form": object{"required": []string{signedKey}}}
}

// violationsOfForm stands in for the check of a JSON Schema.
func violationsOfForm(answer any) jsonv.Raw {
	if _, signed := jsonv.Member(answer, signedKey); signed {
		return jsonv.Raw("[]")
	}
	return jsonv.Raw(`["missing property 'signed'"]`)
}

// approve answers a task that has assignees. Now and then someone else tries at the same time, or the answer has a typo.
func (w *world) approve(t *state.Task, status model.TaskStatus) {
	send := func(by *state.Actor, key string) error {
		answer := &model.Answer{Status: status, Output: encode(object{key: by.Name, "pick": oneOf(w.random, picks...)})}
		return w.call(fmt.Sprintf("answer %s %s as %s", w.oracle.label(t.Run), t.Name(), by.Name), func(ctx context.Context, e *engine.Engine) error {
			if w.chance(0.5) {
				return e.ApplyWithEntries(by.Into(ctx), "", t.Run, decider.Answer{N: t.N, Answer: answer}, nil)
			}
			return e.Tasks.Update(by.Into(ctx), &model.TaskResult{WorkflowInstanceID: t.RunID, TaskID: t.ID(), Status: status, OutputData: answer.Output})
		})
	}
	if w.chance(0.3) {
		w.meanwhile(func() {
			if errors.Is(send(stranger, signedKey), fault.ErrForbidden) {
				w.tally["answer of a stranger"]++
			}
		})
	}
	if w.chance(0.3) && errors.Is(send(assignee, "singed"), fault.ErrInvalid) {
		w.tally["answer with a typo"]++
	}
	if send(assignee, signedKey) == nil {
		w.tally["answer of an assignee"]++
	}
}

func answersFit(_ *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		t := write.After
		if t == nil || t.Assignees == nil || write.Before != nil && !write.Before.Open() {
			continue
		}
		_, signed := jsonv.Member(jsonv.Raw(t.Output.Data), signedKey)
		switch {
		case t.CompletedBy != "" && t.CompletedBy != assignee.Name, t.Status == model.TaskCompleted && (t.CompletedBy == "" || !signed):
			return fmt.Errorf("%s of %s was answered by %q with %.100s", describeTask(t), r.label, t.CompletedBy, t.Output.Data)
		case t.Rejected && t.Retried && r.Generation == change.After.Generation:
			return fmt.Errorf("%s of %s was rejected, and is retried", describeTask(t), r.label)
		}
	}
	return nil
}

func inboxMatchesOracle(w *world, _ bool) error {
	var want []string
	for _, r := range w.oracle.runs {
		for _, t := range r.tasks {
			if t.Type == model.TypeHuman && t.Status == model.TaskInProgress {
				want = append(want, t.ID())
			}
		}
	}
	page, err := w.store.OpenApprovals(context.Background(), store.ApprovalFilter{Size: math.MaxInt32})
	got := slice.Map(page.Hits, (*state.Task).ID)
	slices.Sort(got)
	slices.Sort(want)
	if err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("the inbox lists %v, not %v", got, want)
	}
	return err
}
