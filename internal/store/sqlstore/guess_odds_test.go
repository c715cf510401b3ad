package sqlstore

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

func TestAQueueIsGuessedEmptyOnlyIfNothingCanHaveFilledIt(t *testing.T) {
	var s Store
	claim := &store.Batch{Changes: []*state.Change{{}}, Claims: []store.Claim{{Queue: "q", Count: 1}}}
	fill, q := &store.Batch{}, []string{"q"}
	foundNothing := &commit{outcome: &store.Outcome{Claims: make([]store.Claimed, 1)}}
	foundNothing.claims.byName = map[string]*queue{"q": {wanted: 1, lanes: []*limitLane{{}}}}
	step := func(when string, want bool, meanwhile func()) {
		t.Helper()
		if got := s.guesses.begin(claim, nil); got != want {
			t.Errorf("%s, the guess is %v", when, got)
		}
		meanwhile()
		s.guesses.end(claim, nil, foundNothing)
	}
	step("at first", false, func() {})
	step("after an empty claim", true, func() { s.MayHaveWork("q") })
	step("after news during a claim", false, func() {})
	step("after an empty claim", true, func() { s.guesses.begin(fill, q) })
	step("while a commit fills it", false, func() { s.guesses.end(fill, q, nil) })
	step("after it was filled during a claim", false, func() {})
	step("after an empty claim", true, func() {})
}
