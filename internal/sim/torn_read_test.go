package sim

import (
	"context"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// interrupted is a store that lets something happen before one read of items.
type interrupted struct {
	store.Store
	before func(state.RunItemSelect)
}

func (i interrupted) Items(ctx context.Context, key state.Key, selection state.RunItemSelect) ([]state.RunItem, error) {
	i.before(selection)
	return i.Store.Items(ctx, key, selection)
}

func TestAVerdictDoesNotRestOnTwoRevisions(t *testing.T) {
	skill := func(id, after string) []model.Raw {
		return []model.Raw{encode(object{"id": id, "version": 1, "after": after, "tasks": []object{human("x")}})}
	}
	runScenario(t, 0, func(s scene) {
		ctx := context.Background()
		s.shared = true
		s.replace(s.live[0])
		r := s.begin(human("a"), human("b"), human("c"))
		_, err := s.live[0].engine.AddSkills(ctx, r.ID, skill("s1", "a"), "")
		s.expect(err == nil, "the first skill to be added: %v", err)
		s.end(r, "a", model.TaskCompleted)

		// The second node has found no attempt of b. Before it asks whether the flow waits after a, the flow moves on to b.
		second := s.boot()
		defer s.crash(second)
		second.store.Store = interrupted{second.store.Store, func(selection state.RunItemSelect) {
			if selection.Kind == state.AwaitedSkillItems && s.attempt(r, "s1.x").Open() {
				s.end(r, "s1.x", model.TaskCompleted)
			}
		}}
		answers, err := second.engine.AddSkills(ctx, r.ID, skill("s2", "c"), "")
		s.expect(err == nil && answers[0].Verdict == model.SkillAdded, "ADDED, not %+v: %v", answers, err)
	})
}
