package decider

// MockClaim hands an attempt of a run under test to a worker that does not exist.
type MockClaim struct {
	N        int
	WorkerID string
}

func (m MockClaim) apply(d *Decision) error {
	if t := d.attempts.find(m.N); t != nil && t.Open() && !d.run.Over() {
		t = d.attempts.edit(t)
		t.WorkerID, t.PollCount = m.WorkerID, t.PollCount+1
		d.running(t)
	}
	return nil
}
