package state

// Aliases are the ids that attempts had on the server that their run was imported from. The API goes on showing them.
// Each is empty if that attempt was made here.
type Aliases struct {
	Own      string `json:"own,omitzero"`
	Previous string `json:"previous,omitzero"`
	Fork     string `json:"fork,omitzero"`
}

// ForRetry returns the aliases of the attempt that retries this one.
func (a *Aliases) ForRetry() *Aliases {
	if a == nil || a.Own == "" && a.Fork == "" {
		return nil
	}
	return &Aliases{Previous: a.Own, Fork: a.Fork}
}

// AliasOf names the entry whose Body is the TaskAddress of an imported attempt.
func AliasOf(taskID string) EntryRef { return EntryRef{Kind: "alias", ID: EntryID(taskID)} }

// ID returns the task id.
func (t *Task) ID() string {
	if t.Aliases != nil && t.Aliases.Own != "" {
		return t.Aliases.Own
	}
	return t.Address().ID()
}

// PreviousID returns the id of the attempt that this one retries, if any.
func (t *Task) PreviousID() string {
	switch {
	case t.Previous == 0:
		return ""
	case t.Aliases != nil && t.Aliases.Previous != "":
		return t.Aliases.Previous
	}
	return TaskAddress{Run: t.Run, N: t.Previous}.ID()
}

// ForkID returns the id of the dynamic fork that the attempt is inside of.
func (t *Task) ForkID() string {
	if t.Aliases != nil && t.Aliases.Fork != "" {
		return t.Aliases.Fork
	}
	return TaskAddress{Run: t.Run, N: t.Fork}.ID()
}

// ParentAttemptID returns the task id of a sub-workflow's ParentAttempt.
func (r *Run) ParentAttemptID() string {
	if r.ParentAlias != "" {
		return r.ParentAlias
	}
	return r.ParentAttempt().ID()
}
