package engine

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/store"
)

func TestWorkIsOfferedToOverduePollsAndThenTheNewest(t *testing.T) {
	for _, c := range []struct {
		overdue string
		tasks   int
		want    string
	}{
		{"", 0, "d"},
		{"", 1, "dc"},
		{"ab", 2, "abd"},
		{"b", 9, "bdca"},
	} {
		q := &queue{promising: true, width: c.tasks}
		for worker := range strings.SplitSeq("abcd", "") {
			q.polls = append(q.polls, &parkedPoll{claim: store.Claim{WorkerID: worker, Count: 1}, leaving: strings.Contains(c.overdue, worker)})
		}
		offers, _ := (&queues{active: []*queue{q}}).offers(0)
		var got strings.Builder
		for _, p := range offers[0].polls {
			got.WriteString(p.claim.WorkerID)
		}
		if got.String() != c.want {
			t.Errorf("with %d tasks and polls %q overdue, the order is %q, want %q", c.tasks, c.overdue, got.String(), c.want)
		}
	}
}
