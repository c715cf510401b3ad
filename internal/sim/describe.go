package sim

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
)

const indent = "\n             "

func (l *oracle) label(key state.Key) string {
	if r := l.byKey[key]; r != nil {
		return r.label
	}
	return "no run"
}

// when returns a word, after a space, if it applies.
func when(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return " " + fmt.Sprintf(format, args...)
}

func (l *oracle) describeHeader(r *state.Run) string {
	return fmt.Sprintf("%s %s.%d rev %d %s", l.label(r.Key), r.Name, r.Version, r.Revision, r.Status) +
		when(r.ParentID != "", "child of %s #%d", cmp.Or(r.Caller.Namespace, l.label(r.ParentTask.Run)), r.ParentAttempt().N) +
		when(r.Generation > 0, "generation %d", r.Generation) + when(r.Stamp > 0, "stamp %d/%d", r.Stamp, r.StampGeneration) +
		when(r.Unsettled != 0, "unsettled %d", r.Unsettled) + when(r.HasPending, "pending") + when(r.Draining, "draining") +
		when(r.Waiting, "waiting") + when(r.Removal != state.Present, "removed") + when(r.Skipped != nil, "skipped %v", r.Skipped) +
		when(r.Undo.Round > 0, "undo %d %s %s", r.Undo.Round, r.Undo.Phase, r.Undo.Status) + when(r.Undo.Possible && !r.Undo.Clean, "undoable") +
		when(r.Reason != "", "(%.120s)", r.Reason)
}

func describeTask(t *state.Task) string {
	return fmt.Sprintf("#%d %s %s %s", t.N, t.Name(), t.Type, t.Status) +
		when(t.RetryCount > 0, "retry %d", t.RetryCount) + when(t.Resets > 0, "reset %d", t.Resets) + when(t.Retried, "retried") +
		when(t.Settled, "settled") + when(t.Pending, "pending") + when(t.Delayed, "delayed") + when(t.Fork != 0, "of #%d", t.Fork) +
		when(t.Loop != state.LoopState{}, "%+v", t.Loop) + when(t.Fan != state.FanState{}, "%+v", t.Fan) +
		when(t.Boundary != 0, "in #%d", t.Boundary) + when(t.Halt != state.NotHalted, "halt %d", t.Halt) + when(t.Deferred, "deferred") +
		when(t.Members != "", "members %s", t.Members) + when(t.Each != state.EachState{}, "%+v", t.Each) +
		when(t.IsSkill(), "v%d %s", t.Skill.Version, t.Skill.Anchor.Name()) + when(t.Retired, "retired") +
		when(t.Join != state.JoinState{}, "%+v", t.Join) + when(t.Undoes != 0, "undoes #%d", t.Undoes) + when(t.Undone, "undone") +
		when(t.InDoubt, "in doubt") + when(t.Child.Undo != state.ChildUndo{}, "%+v", t.Child.Undo) +
		when(t.Child.ID != "", "child %.8s rev %d generation %d stamp %d", t.Child.ID, t.Child.Revision, t.Child.Generation, t.Child.Stamp)
}

func (l *oracle) describeMessage(envelope state.Envelope) string {
	message, err := envelope.Open()
	switch {
	case err != nil:
		return err.Error()
	case message.Launch != nil:
		return fmt.Sprintf("launch %s %.8s for #%d", message.Launch.Relation, message.Launch.ID, message.Launch.From.N)
	case message.Report != nil:
		return fmt.Sprintf("report %s%s to %s #%d", message.Report.Status, message.Report.Refusal, l.label(message.Report.To.Run), message.Report.To.N)
	case message.Order != nil:
		return fmt.Sprintf("order to %s, retry %t", l.label(message.Order.To), message.Order.Retry) + when(message.Order.Undo != nil, "undo %+v", message.Order.Undo)
	}
	return string(envelope.Body)
}

func (l *oracle) describeChange(change *state.Change) string {
	var text strings.Builder
	if change.After != nil {
		text.WriteString(l.describeHeader(change.After))
	} else {
		text.WriteString(l.label(change.Key) + when(change.Erase, "erased"))
	}
	for _, write := range change.Tasks {
		if write.After == nil {
			fmt.Fprintf(&text, "%s#%d %s deleted", indent, write.Before.N, write.Before.Name())
		} else {
			text.WriteString(indent + describeTask(write.After))
		}
	}
	for _, id := range change.Consumed {
		fmt.Fprintf(&text, "%sconsumes %s/%d", indent, l.label(id.From), id.Seq)
	}
	for _, sent := range change.Sent {
		fmt.Fprintf(&text, "%ssends %d: %s", indent, sent.ID.Seq, l.describeMessage(sent))
	}
	return text.String()
}

func (l *oracle) describeRun(r *run) string {
	return strings.Join(append([]string{l.describeHeader(r.Run)}, slice.Map(r.tasks, describeTask)...), indent)
}

// describeOpen lists what keeps the simulation from rest.
func (l *oracle) describeOpen() string {
	lines := []string{fmt.Sprintf("%d messages are in the outbox", len(l.outbox))}
	for _, r := range l.runs {
		if r.restless() {
			lines = append(lines, l.describeRun(r))
		}
	}
	return strings.Join(lines, "\n")
}
