package render

import (
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// taskBytes is about what a rendered record holds besides its payloads and definitions.
const taskBytes = 1024

// Size returns about how many bytes records render to, not counting what is assembled. It stops counting past limit.
func Size(source graph.Source, tasks []*state.Task, limit int) (size int) {
	for _, t := range tasks {
		node := graph.NodeOf(source, t)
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
