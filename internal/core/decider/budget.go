package decider

// budget counts the work that a decision has done. What is past it stays on the agenda.
type budget struct {
	d            *Decision
	steps, bytes int
	// stepBytes are those of the step under way.
	stepBytes int
	// effort is in the steps of expressions.
	effort int
}

func (b *budget) spent() bool {
	const fewSteps = 8 // so that one large result still gets its successors
	return b.steps >= b.d.Steps || b.bytes >= budgetBytes && b.steps >= fewSteps || b.outOfTime()
}

// outOfTime reports whether scripts or expressions have taken so long that the decision should be committed now.
func (b *budget) outOfTime() bool { return b.effort >= budgetEffort || b.d.world.OutOfTime() }

// chunk is how many attempts one visit handles of many.
func (b *budget) chunk() int { return max(b.d.Steps/4, 1) }

// chunkEnds reports whether a visit that has begun so many of its children must leave the rest to the next.
func (b *budget) chunkEnds(begun int) bool {
	return begun >= b.chunk() || begun > 0 && (b.bytes >= budgetBytes || b.outOfTime())
}
