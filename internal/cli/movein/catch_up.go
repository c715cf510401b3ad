package movein

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

// verify looks once more at the original of a family that has just been stored.
func (t *transfer) verify(ctx context.Context) (_ Outcome, err error) {
	if t.note, err = t.To.ImportNote(ctx, t.family.id()); err != nil {
		return Outcome{Result: Moved}, t.To.Reword(ctx, err)
	}
	if err := t.source.reread(ctx, t.family); err != nil {
		return Outcome{Result: Moved}, err
	}
	for _, id := range t.family.running() { // where Conductor has no lock, a step under way can overwrite a pause
		if err := t.source.control(ctx, id, "pause"); err != nil {
			return Outcome{Result: Moved}, err
		}
	}
	return t.catchUp(ctx, Moved)
}

// catchUp passes on the results that a paused original has taken since it was read. Their senders had a 200, and will not send them again.
func (t *transfer) catchUp(ctx context.Context, result Result) (Outcome, error) {
	var remarks []string
	open, count := len(t.note.Open), 0
	for task := range t.family.tasks() {
		count++
		answered := task.Status.Terminal() && task.Status.Reportable() && task.Status != model.TaskCanceled
		if !answered || !slices.Contains(t.note.Open, task.TaskID) {
			continue
		}
		remark, err := t.passOn(ctx, task)
		if err != nil {
			return Outcome{Result: result}, fmt.Errorf("task %s was answered on Conductor, and that cannot be passed on: %w", task.ReferenceTaskName, err)
		}
		if remark != "" {
			remarks = append(remarks, "task "+task.ReferenceTaskName+" was answered on Conductor"+remark)
		}
		t.note.Open = slices.DeleteFunc(t.note.Open, func(id string) bool { return id == task.TaskID })
	}
	if count > t.note.Tasks || t.family.running() != nil {
		remarks = append(remarks, "its original has gone on since it was read: compare the two")
	}
	outcome := Outcome{Result: result, Reason: strings.Join(remarks, "; ")}
	if t.Move && len(t.note.Open) < open {
		return outcome, t.saveNote(ctx)
	}
	return outcome, nil
}

// passOn returns the end of a sentence about the task, or "" if there is nothing to say.
func (t *transfer) passOn(ctx context.Context, task *model.Task) (string, error) {
	copied, err := t.To.Task(ctx, task.TaskID)
	switch {
	case errors.Is(err, client.ErrNotFound):
		return "", nil
	case err != nil:
		return "", t.To.Reword(ctx, err)
	case copied.Status.Terminal() && task.TaskType == model.TypeWait: // one with a deadline ends on both sides
		return "", nil
	case copied.Status.Terminal():
		return ", but has also ended here", nil
	case task.ExternalOutputPayloadStoragePath != "":
		return "", errors.New("its output is in external storage")
	case !t.Move:
		return ", which --move passes on", nil
	}
	err = t.To.Reword(ctx, t.To.Update(ctx, resultOf(task)))
	if errors.Is(err, client.ErrForbidden) { // the task has assignees, which is no reason to stop at this family
		err = errors.New(err.Error())
	}
	return ", and that is passed on", err
}
