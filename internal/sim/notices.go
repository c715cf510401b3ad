package sim

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	deliveredAsCommitted = "a notice arrives as it was committed"

	noticeKind state.EntryKind = "delivery"

	callbackURL     = "http://callbacks.invalid/"
	runListenerURL  = "http://listeners.invalid/runs"
	taskListenerURL = "http://listeners.invalid/tasks"
	listenedStatus  = model.TaskFailed
)

// notice is a callback, an alert or what a listener is told.
type notice struct {
	URL   string
	Body  []byte
	State model.DeliveryState
	// accepted counts the posts that the receiver has answered with success.
	accepted int
}

// receiver is the other end of every notice. It is sometimes slower than a claim lasts, and sometimes fails.
type receiver struct{ node *node }

func (r receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	w, id := r.node.w, request.Header.Get("Webhook-Id")
	if r.node.dead {
		return nil, errInjected
	}
	body, sent := must(io.ReadAll(request.Body)), w.notices[id]
	if sent == nil || sent.URL != request.URL.String() || !bytes.Equal(sent.Body, body) {
		w.fail(deliveredAsCommitted, "%s got %s, which no commit holds: %s", request.URL, id, body)
		return nil, errInjected
	}
	if sent.accepted > 0 {
		w.tally["notice repeated"]++
		if !w.nodeFaults && w.storeFaults == 0 {
			w.fail(deliveredAsCommitted, "%s was sent again, though nothing had failed", id)
		}
	}
	took := w.between(1, 100)
	if !w.recovering && w.chance(w.workerFaults/4) {
		took = w.between(1000, 11_000)
	}
	w.wait(request.Context(), nil, w.now+int64(took))
	status := http.StatusServiceUnavailable
	if w.recovering || !w.chance(w.workerFaults) {
		status = http.StatusOK
		sent.accepted++
	}
	w.logf("%s posts %s to %s: %d", r.node.name, id, request.URL, status)
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

func isNewNotice(write state.EntryWrite) bool {
	return write.Kind == noticeKind && write.Version == 0 && !write.Guard
}

// concludesOnlyWhatArrived holds that a notice is pending until its receiver has accepted it.
func concludesOnlyWhatArrived(w *world, write state.EntryWrite) error {
	if write.Kind != noticeKind {
		return nil
	}
	written, known := parse[notice](write.Body), w.notices[write.ID]
	switch {
	case isNewNotice(write) && known != nil:
		return fmt.Errorf("%s was written a second time", write.ID)
	case isNewNotice(write):
		w.notices[write.ID] = &written
		w.tally["notice to "+written.URL]++
	case written.State != model.DeliveryPending && known.accepted == 0:
		return fmt.Errorf("%s is %s, and never arrived", write.ID, written.State)
	default:
		known.State = written.State
	}
	return nil
}

func noticesArePending(w *world) error {
	for _, write := range w.entries.of(noticeKind) {
		if sent := w.notices[write.ID]; sent.State == model.DeliveryPending {
			return fmt.Errorf("%s is still to be posted to %s: %s", write.ID, sent.URL, sent.Body)
		}
	}
	return nil
}

// bounds is how often something has happened at least, and at most.
type bounds struct{ least, most int }

func (b bounds) plus(other bounds) bounds { return bounds{b.least + other.least, b.most + other.most} }

func (b bounds) holds(count int) bool { return b.least <= count && count <= b.most }

// endingsIn says how often a run has ended in a Change. One that also reopens the run may hide endings.
func endingsIn(r *run, change *state.Change) (endings bounds) {
	after := change.After
	if after == nil {
		return bounds{0, 1}
	}
	wasOpen := r == nil || r.open()
	if endings.most = after.Generation; r != nil {
		endings.most -= r.Generation
	}
	if wasOpen && after.Status.Terminal() {
		endings.least = 1
	}
	if wasOpen && after.Status.Terminal() || wasOpen && endings.most > 0 || !wasOpen && after.Status != r.Status {
		endings.most++
	}
	if endings.most > 0 && after.Status == model.WorkflowTerminated { // it may have failed first
		endings.most++
	}
	return endings
}

// tellsOfEachEnding holds that the Change which ends a run or fails a task has the notices of that, and no other Change has.
func tellsOfEachEnding(w *world, r *run, change *state.Change) error {
	if !w.has(withAlerts) || change.After == nil {
		return nil
	}
	told := map[string]int{}
	for _, write := range change.Entries {
		if isNewNotice(write) {
			told[parse[notice](write.Body).URL]++
		}
	}
	endings := endingsIn(r, change)
	if !endings.holds(told[runListenerURL]) {
		return fmt.Errorf("it ended %+v times, and the listener is told %d times", endings, told[runListenerURL])
	}
	if len(w.oracle.plans[change.After.Plan].Def.Callbacks) == 0 {
		endings.least = 0
	}
	if change.After.Undo.Round > 0 { // the end of a compensation has a callback too
		endings.most++
	}
	if !endings.holds(told[callbackURL]) {
		return fmt.Errorf("it has %d callbacks, and should have %+v", told[callbackURL], endings)
	}
	failed := 0
	for _, write := range change.Tasks {
		if t := write.After; t != nil && write.Before != nil && write.Before.Open() && t.Status == listenedStatus && w.library.taskDefs[t.Type] != nil &&
			w.oracle.node(t).Task.TaskDefinition == nil {
			failed++
		}
	}
	if told[taskListenerURL] < failed {
		return fmt.Errorf("%d tasks failed, and the listener is told of %d", failed, told[taskListenerURL])
	}
	return nil
}
