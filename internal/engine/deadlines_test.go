package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestOneRunsDeadlinesLeaveRoomForOthersAndAreEachCheckedOnce(t *testing.T) {
	const due = 2 * maxDeadlines
	var c deadlines
	posted := 0
	for n := 1; n <= due; n++ {
		if c.admit(state.TaskAddress{Run: 1, N: n}) {
			posted++
		}
	}
	if c.admit(state.TaskAddress{Run: 1, N: due}) {
		t.Error("a deadline whose lease ended went past the backlog")
	}
	if posted != maxDeadlinesPerRun || c.full() || !c.admit(state.TaskAddress{Run: 2, N: 1}) {
		t.Fatalf("one run has %d deadlines in its mailbox, and leaves no room for another", posted)
	}
	c.done(2)
	last := posted
	for posted > 0 {
		if next, found := c.done(1); !found {
			posted--
		} else if last++; next != last {
			t.Fatalf("attempt %d came in place of %d", next, last)
		}
	}
	if last != due || c.posted != 0 || len(c.byRun) != 0 {
		t.Errorf("%d of %d were checked, and %d remain of %d runs", last, due, c.posted, len(c.byRun))
	}
}
