package decider

// disarmIfShared is for what a worker, a call or a script returns. In a run that works for another namespace, that may be
// the caller's text, joined or decoded into a secret's expression, which the next task would have filled in.
// Only its inherited label tells a run further down that it is such a run.
func (d *Decision) disarmIfShared(output []byte) []byte {
	if d.run.Caller.Namespace == "" && (d.run.Root == 0 || d.run.Labels[callerLabel] == "") {
		return output
	}
	return disarmJSON(output)
}
