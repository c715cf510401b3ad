package movein

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/model"
)

const (
	// maxReads bounds the reads of a family that keeps changing.
	maxReads = 12
	// settleTime is how long Conductor gets to finish a step that was under way at the pause.
	settleTime = time.Second
	// releaseTime is how long an interrupted import goes on, to put a family back.
	releaseTime = 30 * time.Second
)

// transfer is one family on its way.
type transfer struct {
	*mover
	family *family
	note   model.ImportNote
}

func (m *mover) handle(ctx context.Context, f *family) (Outcome, error) {
	note, err := m.To.ImportNote(ctx, f.id())
	if err != nil {
		return Outcome{Result: Left}, m.To.Reword(ctx, err)
	}
	t := &transfer{m, f, note}
	if note.Imported {
		if f.running() == nil {
			return t.catchUp(ctx, Earlier)
		}
		if _, err := m.To.Status(ctx, f.id()); err == nil {
			return Outcome{Result: Left}, errors.New("it was moved earlier, and has been resumed on Conductor: pause it there, or remove it here")
		} else if !errors.Is(err, client.ErrNotFound) {
			return Outcome{Result: Left}, m.To.Reword(ctx, err)
		}
		t.note = model.ImportNote{Version: note.Version} // it was moved back
	}
	if !m.Move {
		return t.preview(ctx)
	}
	if err = t.move(ctx); err == nil {
		return t.verify(ctx)
	}
	if !t.holds() {
		return Outcome{Result: Left}, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTime)
	defer cancel()
	return t.giveUp(ctx, err)
}

func (t *transfer) holds() bool { return len(t.note.Paused)+len(t.note.Postponed) > 0 }

func (t *transfer) preview(ctx context.Context) (Outcome, error) {
	if t.holds() {
		return Outcome{Result: Held}, errors.New("an import that did not finish has paused it: --move moves it, or lets it go on")
	}
	if _, err := t.check(ctx, *t.family, &t.note); err != nil {
		return Outcome{Result: Left}, err
	}
	return Outcome{Result: Movable}, nil
}

func (t *transfer) move(ctx context.Context) (err error) {
	var due map[string]int64
	var logs []model.TaskExecLog
	// checked is the family as it was last checked, and still as it was last seen to be stopped.
	var checked, still string
	for range maxReads {
		f := *t.family
		found := f.asFound(&t.note)
		digest := found.digest()
		if digest != checked {
			if due, err = t.check(ctx, f, &t.note); err != nil {
				return err
			}
			checked = digest
		}
		queued := slices.DeleteFunc(slices.Collect(f.tasks()), func(task *model.Task) bool {
			_, forWorker := due[task.TaskID]
			return !forWorker || isPostponed(task)
		})
		switch {
		case f.running() != nil:
			still, err = "", t.pause(ctx, f.running())
		case len(queued) > 0:
			still, err = "", t.postpone(ctx, queued, due)
		case digest != still:
			still = digest
			logs, err = t.source.logs(ctx, f)
			if t.note.Paused != nil && f.wasMoving() {
				backoff.Sleep(ctx, settleTime)
			}
		default:
			_, err = t.send(ctx, model.RunImport{Runs: found, Logs: logs, NoteVersion: t.note.Version})
			return err
		}
		if err == nil {
			err = t.source.reread(ctx, t.family)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("it keeps changing on Conductor")
}

func (t *transfer) saveNote(ctx context.Context) error {
	saved, err := t.To.SaveImportNote(ctx, t.family.id(), t.note)
	if err == nil {
		t.note = saved
	}
	return t.To.Reword(ctx, err)
}

func (t *transfer) pause(ctx context.Context, ids []string) error {
	t.note.Paused = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.note.Paused, ids))))
	if err := t.saveNote(ctx); err != nil {
		return err
	}
	for _, id := range ids {
		// A run that has just ended is a conflict, which the next read shows.
		if err := t.source.control(ctx, id, "pause"); err != nil && !errors.Is(err, client.ErrConflict) {
			return err
		}
	}
	return nil
}

func (t *transfer) postpone(ctx context.Context, tasks []*model.Task, due map[string]int64) error {
	if t.note.Postponed == nil {
		t.note.Postponed = map[string]model.PostponedTask{}
	}
	for _, task := range tasks {
		t.note.Postponed[task.TaskID] = model.PostponedTask{
			DueTime: due[task.TaskID], UpdateTime: task.UpdateTime, CallbackAfterSeconds: task.CallbackAfterSeconds, PollCount: task.PollCount,
		}
	}
	err := t.saveNote(ctx)
	for i := 0; i < len(tasks) && err == nil; i++ {
		err = t.source.postpone(ctx, tasks[i], postponedSeconds)
	}
	return err
}

// giveUp releases a family, once it is certain that no import of it has been stored or can be.
func (t *transfer) giveUp(ctx context.Context, cause error) (Outcome, error) {
	err := t.saveNote(ctx)
	if errors.Is(err, client.ErrConflict) { // a reply was lost, or another import is at work
		if note, unread := t.To.ImportNote(ctx, t.family.id()); unread == nil && note.Imported {
			return t.verify(ctx)
		}
	}
	if err == nil {
		err = t.release(ctx)
	}
	if err != nil {
		return Outcome{Result: Held}, fmt.Errorf("%w; it may be paused on Conductor until the import is run again, since: %w", cause, err)
	}
	return Outcome{Result: Left}, cause
}

func (t *transfer) release(ctx context.Context) error {
	if err := t.source.reread(ctx, t.family); err != nil {
		return err
	}
	for task := range t.family.tasks() {
		before, noted := t.note.Postponed[task.TaskID]
		if !noted || !isPostponed(task) {
			continue
		}
		seconds := max(before.DueTime-time.Now().UnixMilli()+999, 0) / 1000
		if task.PollCount != before.PollCount { // a worker has it, and no other may until that has had its time
			const withoutTimeout = 3600
			seconds = cmp.Or(task.ResponseTimeoutSeconds, withoutTimeout)
		}
		if err := t.source.postpone(ctx, task, seconds); err != nil {
			return err
		}
	}
	for _, run := range *t.family {
		if run.Status == model.WorkflowPaused && slices.Contains(t.note.Paused, run.WorkflowID) {
			if err := t.source.control(ctx, run.WorkflowID, "resume"); err != nil {
				return err
			}
		}
	}
	t.note = model.ImportNote{Version: t.note.Version}
	return t.saveNote(ctx)
}
