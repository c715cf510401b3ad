package partition

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// List returns a page of current runs, by workflow and then partition.
func (s *Service) List(ctx context.Context, q model.PartitionQuery) (page model.SearchResult[model.PartitionRun], err error) {
	// Count makes it a client's search, which leaves the store's other connections to running work.
	found, err := s.currents.Find(ctx, store.EntryFilter{
		Labels: state.Labels{Topic: q.WorkflowName}, From: rank(max(q.From, "\x01")), To: rank(q.To), Size: math.MaxInt32, Count: true,
	})
	rows := slices.DeleteFunc(found.Hits, func(c *currentRow) bool { return !c.HasRun() || c.Name < q.From || q.To != "" && c.Name > q.To })
	slices.SortFunc(rows, func(a, b *currentRow) int {
		return cmp.Or(cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(a.Name, b.Name))
	})
	page.TotalHits, rows = int64(len(rows)), rows[min(q.Start, len(rows)):]
	page.Results = slice.Map(rows[:min(q.Size, len(rows))], func(c *currentRow) model.PartitionRun {
		return model.PartitionRun{
			WorkflowName: c.Workflow, Partition: c.Name, WorkflowID: c.ID, Status: c.Status, Stale: c.Stale, StartTime: c.StartTime, EndTime: c.EndTime,
		}
	})
	return page, err
}

// Graph says which workflows each awaits, by name.
func (s *Service) Graph(ctx context.Context) ([]model.WorkflowNeeds, error) {
	documents, err := s.host.Catalog.LatestWorkflows(ctx)
	graph := []model.WorkflowNeeds{}
	for _, document := range documents {
		var def model.WorkflowDef
		if err := wire.DecodeStored(document, &def); err != nil {
			return nil, err
		}
		var names []string
		for _, need := range kind.NeedsOf(&def) {
			if need.Namespace != "" && need.Namespace != s.host.Namespace() {
				need.Workflow = need.Namespace + "/" + need.Workflow
			}
			names = append(names, need.Workflow)
		}
		if names != nil {
			slices.Sort(names)
			graph = append(graph, model.WorkflowNeeds{WorkflowName: def.Name, Needs: slices.Compact(names)})
		}
	}
	return graph, err
}
