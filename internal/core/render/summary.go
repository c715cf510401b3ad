package render

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// WorkflowSummary returns a run, whose payloads are loaded, as listeners get it.
func WorkflowSummary(r *state.Run) []byte {
	return ListedRun(r, wholeText(conceal.Within(r.Input.Data), r.Masked), wholeText(conceal.Within(r.Output.Data), r.Masked))
}

// ListedRun returns a run as search lists it.
func ListedRun(r *state.Run, input, output Excerpt) []byte {
	o := object(jsonv.AppendString([]byte(`{"workflowId":`), r.ID)).
		text("workflowType", r.Name).count("version", r.Version).text("status", string(r.Status)).count("priority", r.Priority).
		text("startTime", isoTime(r.StartTime)).text("updateTime", isoTime(r.UpdateTime)).
		number("executionTime", elapsed(r.StartTime, r.EndTime)).
		text("input", input.Text).text("output", output.Text).count("inputSize", input.Size).count("outputSize", output.Size).
		optional("correlationId", r.CorrelationID).optional("partition", r.Partition).optional("reasonForIncompletion", r.Reason).
		optional("createdBy", r.CreatedBy).optional("idempotencyKey", r.IdempotencyKey).optional("event", r.Origin.Event).labels(r.Labels).
		text("failedReferenceTaskNames", strings.Join(r.FailedRefs, ",")).list("failedTaskNames", r.FailedNames).
		raw("taskToDomain", jsonv.Encode(TextMap(r.Domains))).text("parentWorkflowId", r.ParentID).text("classifier", r.Classifier).
		optional("compensation", string(r.Undo.Status))
	if r.EndTime != 0 {
		o = o.text("endTime", isoTime(r.EndTime))
	}
	return append(o, '}')
}

// TaskSummary returns an attempt as listeners get it, with the given input and output, which it masks.
func TaskSummary(t *state.Task, input, output []byte) []byte {
	return ListedTask(t, wholeText(input, t.Masked), wholeText(output, t.Masked))
}

// ListedTask returns an attempt as search lists it.
func ListedTask(t *state.Task, input, output Excerpt) []byte {
	o := object(jsonv.AppendString([]byte(`{"taskId":`), t.ID())).
		text("taskType", t.Type).text("taskDefName", t.DefName).text("workflowId", t.RunID).text("workflowType", t.Workflow).
		text("status", string(t.Status)).count("workflowPriority", t.Priority).
		text("scheduledTime", isoTime(t.ScheduledTime)).text("startTime", isoTime(t.StartTime)).
		text("updateTime", isoTime(t.UpdateTime)).text("endTime", isoTime(t.EndTime)).
		number("executionTime", elapsed(t.StartTime, t.EndTime)).number("queueWaitTime", elapsed(t.ScheduledTime, t.StartTime)).
		text("input", input.Text).text("output", output.Text).
		optional("correlationId", t.CorrelationID).optional("domain", t.Domain).optional("workerId", t.WorkerID).optional("reasonForIncompletion", t.Reason)
	return append(o, '}')
}

func isoTime(millis int64) string {
	return time.UnixMilli(millis).UTC().Format(model.SummaryTimeLayout)
}

func elapsed(start, end int64) int64 {
	if start == 0 {
		return 0
	}
	return max(end-start, 0)
}

const (
	// HeadBytes is enough of a payload's JSON to fill an excerpt, even if its characters are escaped.
	HeadBytes = 32 << 10
	// excerptBytes is the most text that search shows of a payload, with the cutMark.
	excerptBytes = 10_000
	cutMark      = "... [cut at 10 KB]"
)

// Excerpt is a payload as a summary shows it.
type Excerpt struct {
	Text string
	// Size is the length of the whole text or, if that was not made, of the payload's JSON.
	Size int
}

// wholeText returns all of a payload, masked.
func wholeText(data []byte, masked []string) Excerpt {
	text := expr.Text(jsonv.Raw(jsonv.MaskEncoded(data, masked)))
	return Excerpt{text, len(text)}
}

// ExcerptOf returns what search shows of a payload of the given size, from the start of its JSON.
func ExcerptOf(stream Stream, head []byte, size int, masked []string) Excerpt {
	var excerpt Excerpt
	if len(head) < size {
		excerpt = Excerpt{wholeText(stream.Show(jsonv.Close(head), masked), nil).Text, size}
	} else if excerpt = wholeText(stream.Show(head, masked), nil); excerpt.Size <= excerptBytes {
		return excerpt
	}
	excerpt.Text = strings.ToValidUTF8(excerpt.Text[:min(len(excerpt.Text), excerptBytes-len(cutMark))], "") + cutMark
	return excerpt
}

// RunTexts lists the texts of a run's summary that freeText looks into, besides its payloads.
func RunTexts(r *state.Run) []string {
	texts := []string{r.ID, r.Name, string(r.Status), r.CorrelationID, r.Reason, r.CreatedBy, r.IdempotencyKey, r.Origin.Event, r.ParentID, r.Partition}
	texts = slices.AppendSeq(slices.AppendSeq(texts, maps.Values(r.Labels)), maps.Values(r.Domains))
	return append(append(texts, r.FailedRefs...), r.FailedNames...)
}

// TaskTexts is RunTexts for an attempt.
func TaskTexts(t *state.Task) []string {
	return []string{t.ID(), t.Type, t.DefName, t.RunID, t.Workflow, string(t.Status), t.CorrelationID, t.Domain, t.WorkerID, t.Reason}
}
