package explain

import (
	"strings"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (s *walk) waitForAnswer(t *state.Task) wait {
	waited := span(s.now - t.StartTime)
	if t.Assignees == nil {
		return because(model.CauseSignal, "it has waited %s for a person's answer, and has no assignees", waited)
	}
	return because(model.CauseSignal, "it has waited %s for an answer from %.300s", waited, strings.Join(render.AssigneesOf(t), " or "))
}
