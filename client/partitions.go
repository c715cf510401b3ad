package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Partition is the expression for the run's partition.
const Partition = "${workflow.partition}"

// AwaitWorkflow is a step that waits until another workflow has completed the run's partition. [Output] reads that
// workflow's output under "output". [Step.With] sets partition, offsetDays, startIfMissing, timeoutSeconds and namespace.
func AwaitWorkflow(ref, workflow string) Step {
	return System(model.TypeAwaitWorkflow, ref).With("name", workflow)
}

// Partitions lists current runs, by workflow and then partition. A Size of 0 is 100.
func (c *Client) Partitions(ctx context.Context, q model.PartitionQuery) (model.SearchResult[model.PartitionRun], error) {
	query := Page{Start: q.Start, Size: q.Size}.query()
	query.Set("workflowName", q.WorkflowName)
	query.Set("from", q.From)
	query.Set("to", q.To)
	return get[model.SearchResult[model.PartitionRun]](ctx, c, query, "partitions")
}

// PartitionGraph lists which workflows each workflow awaits.
func (c *Client) PartitionGraph(ctx context.Context) ([]model.WorkflowNeeds, error) {
	return get[[]model.WorkflowNeeds](ctx, c, nil, "partitions", "graph")
}

// Redo starts a new run in place of a partition's current one, and if asked of those downstream. It lists them upstream first.
func (c *Client) Redo(ctx context.Context, request model.RedoRequest) ([]model.RedoneRun, error) {
	redo := call{method: http.MethodPost, path: path("partitions", "redo"), body: request}
	if !request.DryRun {
		redo.repeat = ifUnsent
	}
	return fetch[[]model.RedoneRun](ctx, c, redo)
}
