package state

// WaitsForAgent reports whether an attempt, which may be nil, is an AGENT or a CANCEL_AGENT under way.
func (t *Task) WaitsForAgent() bool { return t != nil && t.CallsAgent && t.Open() }
