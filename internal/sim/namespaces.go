package sim

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
)

// addNeighbour adds a second namespace. Its workflows and the first one's call each other.
func (w *world) addNeighbour() *world {
	other := w.addWorld("other")
	w.library.neighbour, other.library.neighbour = other.namespace, w.namespace
	return other
}

// worldOf returns nil for a namespace that does not exist.
func (s *simulation) worldOf(namespace string) *world {
	for _, w := range s.worlds {
		if w.namespace == namespace && !w.deleted {
			return w
		}
	}
	return nil
}

// Engine implements engine.Neighbours.
func (p *process) Engine(_ context.Context, namespace string) (*engine.Engine, error) {
	for _, n := range p.nodes {
		if n.w.namespace == namespace && !n.w.deleted {
			return n.engine, nil
		}
	}
	return nil, fault.NotFound("no such namespace: %s", namespace)
}

func rollQuota(seed uint64) state.Quota {
	d := random{rand.New(rand.NewPCG(seed, 100))}
	return state.Quota{MaxOpenRuns: oneOf(d, 0, 1, 2, 4), StartsPerSecond: oneOf(d, 0, 1, 2)}
}

// presentQuota lifts the quota for the recovery, since a run may wait to start another for which only its own end makes room.
func (w *world) presentQuota() state.Quota {
	if w.recovering && !w.keepsQuota {
		return state.Quota{}
	}
	return w.quota
}

func startsWithinQuota(w *world, r *run, change *state.Change) error {
	quota := change.Quota
	if r != nil || quota == (state.Quota{}) {
		return nil
	}
	open, recent := 0, 0
	for _, other := range w.oracle.runs {
		if other.ParentID == "" && other.open() {
			open++
		}
	}
	for _, at := range w.oracle.handouts[quota.Window().Name] {
		if at > w.oracle.clock-1000 {
			recent++
		}
	}
	if quota.StartsPerSecond > 0 { // an import is no start
		w.oracle.handouts[quota.Window().Name] = append(w.oracle.handouts[quota.Window().Name], w.oracle.batchTime)
	}
	if quota.MaxOpenRuns > 0 && open >= quota.MaxOpenRuns || quota.StartsPerSecond > 0 && recent >= quota.StartsPerSecond {
		return fmt.Errorf("a run began beside %d open ones and after %d others in a second, under the quota %+v", open, recent, quota)
	}
	return nil
}

// keepsToItsNamespace holds that a foreign child brings nothing of its caller's but what it inherits, and that
// neither side has a key of the other's where a reader would follow it.
func keepsToItsNamespace(_ *world, r *run) error {
	if caller := r.Caller.Namespace; caller != "" && (r.Labels["caller"] != caller || len(r.Domains)+len(r.Secrets) > 0 || r.Root != 0 || r.ParentTask.Run != 0) {
		return fmt.Errorf("the child of %s has %+v", caller, r.RunDetail)
	}
	for _, t := range r.tasks {
		if foreign := t.Child.Namespace != ""; foreign && t.Child.Key != 0 || !foreign && t.Child.ForeignKey != 0 {
			return fmt.Errorf("%s has the child %+v", describeTask(t), t.Child)
		}
	}
	return nil
}
