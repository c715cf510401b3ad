package state

// WebhookWaits has an entry for each attempt that AwaitsWebhook.
const WebhookWaits EntryKind = "webhook-wait"

const (
	// TakenItems name the deliveries that a run has taken. Order is its LastTask when it first did.
	TakenItems RunItemKind = "webhook-taken"
	// CursorItems have, in Order, the time before which the deliveries of a WebhookWait's Key are of no more use to a run.
	CursorItems RunItemKind = "webhook-cursor"
)

// WebhookWait is what a WAIT_FOR_WEBHOOK attempt waits for.
type WebhookWait struct {
	Paths []string `json:"paths"`
	// Key is the MatchKey of a delivery that matches.
	Key string `json:"key"`
	// From is when the run started, and Since when the attempt began to wait.
	From  int64 `json:"from"`
	Since int64 `json:"since"`
	// Deadline, unless 0, is when the attempt fails.
	Deadline int64 `json:"deadline,omitzero"`
}

// MatchKey is the same for a workflow's task and a delivery if they have the same values at the same paths.
func MatchKey(workflow string, paths, values []string) string {
	return EntryID(workflow, EntryID(paths...), EntryID(values...))
}

// MayTake reports whether attempt n may have a delivery that came at a time. taken is its item, if the run has one.
// All the attempts that wait when a delivery comes share it. Otherwise a run takes it once.
func (w *WebhookWait) MayTake(n int, received int64, taken *RunItem) bool {
	return received >= w.From && (taken == nil || w.Since <= received && int64(n) <= taken.Order)
}

// AwaitsWebhook reports whether an attempt, which may be nil, waits for a delivery.
func (t *Task) AwaitsWebhook() bool { return t != nil && t.Webhook != nil && t.Open() }
