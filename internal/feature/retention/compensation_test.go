package retention

import (
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestARunThatIsBeingCompensatedStaysWithItsChildren(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *node) {
		const hold = `{"name": "hold", "taskReferenceName": "hold", "compensate": {"name": "release", "taskReferenceName": "release"}}`
		id := n.start("a", hold+","+calls("b", completes))
		complete := func(ref string) {
			_, err := n.Tasks.UpdateByRef(t.Context(), id, ref, model.TaskCompleted, "", nil)
			check(t, err)
		}
		complete("hold")
		n.awaitStored("a COMPLETED", "b COMPLETED")
		check(t, n.Compensate(t.Context(), id, nil))
		wantRemoved(t, n.sweeper(Policy{Age: day}, 2*day), 0)
		_, err := n.Tasks.UpdateByRef(t.Context(), id, "release", model.TaskFailedWithTerminalError, "", nil)
		check(t, err)
		wantRemoved(t, n.sweeper(Policy{Age: day}, 2*day), 0)
		check(t, n.Compensate(t.Context(), id, nil))
		complete("release")
		wantRemoved(t, n.sweeper(Policy{Age: day}, 2*day), 2)
	})
}
