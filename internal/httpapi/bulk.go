package httpapi

import (
	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// bulkWorkflows describes the reply of the bulk search.
type bulkWorkflows struct {
	BulkSuccessfulResults []model.Workflow  `json:"bulkSuccessfulResults"`
	BulkErrorResults      map[string]string `json:"bulkErrorResults"`
}

// inBulk applies a control to each id of the body.
func inBulk(act control) func(*call) error {
	return func(c *call) error {
		return sendBulk(c, func(id string) (model.Raw, error) { return jsonv.AppendString(nil, id), act(c, id) })
	}
}

func getInBulk(c *call) error {
	var budget fault.Budget
	return sendBulk(c, func(id string) (model.Raw, error) {
		workflow, err := c.Engine.Workflow(c.ctx, id, c.flag("includeTasks"))
		if err := budget.Spend(len(workflow)); err != nil {
			return nil, err
		}
		return workflow, err
	})
}

// sendBulk answers 200 even if items fail. Successes keep the order of the request.
func sendBulk(c *call, do func(id string) (model.Raw, error)) error {
	var ids []string
	if err := c.decode(&ids); err != nil {
		return err
	}
	if len(ids) == 0 || len(ids) > maxBulkIDs {
		return fault.Invalid("a bulk call takes 1 to %d ids or names, but got %d", maxBulkIDs, len(ids))
	}
	ids = distinct(ids)
	results := make([]model.Raw, len(ids))
	errs := c.each(len(ids), func(i int) (err error) {
		results[i], err = do(ids[i])
		return err
	})
	var successes []model.Raw
	failures := jsonv.NewObject()
	for i, err := range errs {
		if err == nil {
			successes = append(successes, results[i])
			continue
		}
		c.logUnexpected(err)
		failures.Set(ids[i], err.Error())
	}
	out := appendList([]byte(`{"bulkSuccessfulResults":`), successes)
	out = jsonv.Append(append(out, `,"bulkErrorResults":`...), failures)
	return c.sendRaw(append(out, '}'), nil)
}

// each runs do for 0 to n-1, a few at a time, and returns every outcome. It starts nothing once the client has gone.
func (c *call) each(n int, do func(i int) error) []error {
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(bulkWorkers)
	for i := range n {
		group.Go(func() error {
			defer func() { // a panic here would end the process
				if cause := recover(); cause != nil {
					errs[i] = c.panicked(cause)
				}
			}()
			if errs[i] = c.ctx.Err(); errs[i] == nil {
				errs[i] = do(i)
			}
			return nil
		})
	}
	_ = group.Wait() // the outcomes are in errs
	return errs
}

// distinct keeps the first of each value, in order.
func distinct(values []string) []string {
	seen := map[string]bool{}
	var kept []string
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
