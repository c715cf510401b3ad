package store

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Approvals finds the HUMAN attempts that wait for an answer. Other attempts, open or ended, cost it nothing.
type Approvals interface {
	// OpenApprovals returns a page, by StartTime and then address. Its Total counts them all.
	OpenApprovals(ctx context.Context, filter ApprovalFilter) (Page[state.Task], error)
}

// ApprovalFilter picks a page of open HUMAN attempts.
type ApprovalFilter struct {
	// Workflow is empty for all.
	Workflow string
	// Keep, if set, is tried on each attempt's Assignees. It does not use the store.
	Keep        func(assignees []string) bool
	Start, Size int
}
