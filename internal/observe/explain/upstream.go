package explain

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Upstream says how a partition stands, for one who waits for it: as data, and as a sentence.
func (x Explainer) Upstream(ctx context.Context, p state.Partition) (upstream *model.Upstream, sentence string, err error) {
	p = p.SeenFrom(x.Engine.Namespace())
	entry, err := x.Store.Entry(ctx, p.Ref())
	var current state.Current
	if err == nil && entry.Version != 0 {
		err = wire.DecodeStored(entry.Body, &current)
	}
	if err != nil {
		return nil, "", err
	}
	upstream = &model.Upstream{Namespace: p.Namespace, WorkflowName: p.Workflow, Partition: p.Name}
	sentence = fmt.Sprintf("the partition %s of workflow %s", p.Name, p.Workflow)
	if p.Namespace != "" {
		sentence += " in the namespace " + p.Namespace
	}
	if current.HasRun() {
		upstream.WorkflowID, upstream.Status = current.ID, current.Status
		sentence += fmt.Sprintf(", whose run %s is %s", current.ID, current.Status)
	} else {
		sentence += ", which has no run"
	}
	switch {
	case current.Refusal != "":
		sentence += "; a redo could not start a new one, and keeps trying: " + current.Refusal
	case current.Redo != "":
		sentence += "; a redo is about to start a new one"
	}
	return upstream, sentence, nil
}

func (s *walk) waitForUpstream(await *state.Await) (wait, error) {
	upstream, sentence, err := s.Upstream(s.ctx, await.Partition)
	if err == nil && upstream.WorkflowID == "" && upstream.Namespace == "" {
		var known bool
		if known, err = s.Engine.HasWorkflow(s.ctx, upstream.WorkflowName); !known {
			sentence += "; no workflow of that name is registered"
		}
	}
	w := because(model.CauseUpstream, "it waits for %s", sentence)
	w.upstream = upstream
	return w.ending(await.Deadline), err
}
