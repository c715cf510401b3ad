package sim

import (
	"context"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/retention"
	"github.com/attacca-engine/attacca/model"
)

const retainMillis = 1500

// sweep stands in for a node's timer of retention.
func (w *world) sweep() {
	w.sleep(w.between(200, 1500))
	_ = w.ask("sweep", func(ctx context.Context, n *node) error {
		removed, err := retention.New(n.host, retention.Policy{Age: retainMillis * time.Millisecond}).Sweep(ctx)
		w.tally["expired run"] += removed
		return err
	})
}

func (r *run) owesUndoing() bool { return r.Undo.Active() || r.Undo.Status == model.CompensationFailed }

// expiresOnlyWhatIsOld holds that retention spares what is open or recent, has something to undo, or is below a run that never ended.
func expiresOnlyWhatIsOld(w *world, r *run, change *state.Change) error {
	if !w.has(withRetention) || r == nil || !r.present() || !change.Erase && change.After.Removal == state.Present {
		return nil
	}
	if r.open() || r.owesUndoing() || r.EndTime+retainMillis > w.now+clockSlack {
		return fmt.Errorf("it is removed %d ms after its end", w.now-r.EndTime)
	}
	for above := w.oracle.byKey[r.ParentTask.Run]; above != nil && !above.erased; above = w.oracle.byKey[above.ParentTask.Run] {
		if above.open() && above.Generation == 0 {
			return fmt.Errorf("it is removed while %s is open", above.label)
		}
	}
	return nil
}

func expiriesAreOwed(w *world) error {
	if !w.has(withRetention) {
		return nil
	}
	for _, r := range w.oracle.runs {
		kept := false
		for above := r; above != nil && !above.erased; above = w.oracle.byKey[above.ParentTask.Run] {
			kept = kept || above.owesUndoing()
		}
		if !r.erased && !kept {
			return fmt.Errorf("%s is still there, %d ms after its end", r.label, w.now-r.EndTime)
		}
	}
	return nil
}
