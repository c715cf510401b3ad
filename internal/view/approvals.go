package view

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Approvals writes a page of the open HUMAN tasks.
func (v *Reader) Approvals(ctx context.Context, out Reply, filter store.ApprovalFilter) error {
	return v.send(ctx, out, func(s *stream) error {
		page := graph.Must(v.store.OpenApprovals(ctx, filter))
		defer s.reserveForHits(page.Hits)()
		rendered := appendList(s, beginPage(page.Total), page.Hits, func(rendered []byte, t *state.Task) []byte {
			return s.writer(t.Run, s.runs.Source(ctx, t.Run), nil).Approval(rendered, t)
		})
		return s.flush(append(rendered, '}'))
	})
}
