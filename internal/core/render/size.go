package render

import "github.com/attacca-engine/attacca/internal/core/state"

// taskBytes is about what a rendered record holds besides its payloads and definitions.
const taskBytes = 1024

// Size returns about how many bytes records render to, not counting what is assembled. It stops counting past limit.
func Size(source Source, tasks []*state.Task, limit int) (size int) {
	for _, t := range tasks {
		node := NodeOf(source, t)
		size += taskBytes + len(t.Reason) + len(t.Checkpoint) + len(node.JSON()) + len(node.DefJSON())
		for _, payload := range t.Payloads() {
			if !payload.Empty() {
				size += len(source.Open(*payload).Bytes())
			}
		}
		if size > limit {
			break
		}
	}
	return size
}

// TooLarge is the panic of an Assembler that has gathered more than any reply or payload can hold.
type TooLarge struct{}

func (TooLarge) Error() string {
	return "the outputs that a loop or join gathers are too large to read together"
}

// gather counts one output towards the limit.
func (a *Assembler) gather(bytes int) {
	const memberBytes = 64
	if a.gathered += memberBytes + bytes; a.gathered > maxAssembledBytes {
		panic(TooLarge{})
	}
}
