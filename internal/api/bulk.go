package api

import (
	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/view"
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
		return applyInBulk(c, func(id string) error { return act(c, id) })
	}
}

// getInBulk sends one run after another, so that it holds only one.
func getInBulk(c *call) error {
	return sendBulk(c, func(ids []string, successes *view.List) (leftOut []error, err error) {
		leftOut = make([]error, len(ids))
		for i := 0; i < len(ids) && err == nil; i++ {
			leftOut[i], err = c.addRun(successes, ids[i])
		}
		return leftOut, err
	})
}

// sendBulk answers 200 even if items fail. do writes the successes in the order of the request, and returns each id's failure.
func sendBulk(c *call, do func(ids []string, successes *view.List) ([]error, error)) error {
	var ids []string
	if err := c.decode(&ids); err != nil {
		return err
	}
	if len(ids) == 0 || len(ids) > maxBulkIDs {
		return fault.Invalid("a bulk call takes 1 to %d ids or names, but got %d", maxBulkIDs, len(ids))
	}
	ids = distinct(ids)
	out := c.reply()
	if err := writeText(out, `{"bulkSuccessfulResults":[`); err != nil {
		return err
	}
	errs, err := do(ids, &view.List{Reply: out})
	if err != nil {
		return c.sendStreamed(err)
	}
	failures := jsonv.NewObject()
	for i, err := range errs {
		if err != nil {
			c.logUnexpected(err)
			failures.Set(ids[i], err.Error())
		}
	}
	_, err = out.Write(append(jsonv.Append([]byte(`],"bulkErrorResults":`), failures), '}'))
	return c.sendStreamed(err)
}

// applyInBulk acts on each id of the body, and lists those for which that succeeded.
func applyInBulk(c *call, act func(id string) error) error {
	return applyTogether(c, func(ids []string) []error { return c.each(len(ids), func(i int) error { return act(ids[i]) }) })
}

// retryInBulk hands over all ids at once, since a parent's retry bears on its children's.
func retryInBulk(c *call) error {
	return applyTogether(c, func(ids []string) []error { return c.Engine.RetryAll(c.ctx, ids, c.flag("resumeSubworkflowTasks")) })
}

func applyTogether(c *call, act func(ids []string) []error) error {
	return sendBulk(c, func(ids []string, successes *view.List) (errs []error, err error) {
		errs = act(ids)
		for i := 0; i < len(ids) && err == nil; i++ {
			if errs[i] == nil {
				err = successes.Add(jsonv.AppendString(nil, ids[i]))
			}
		}
		return errs, err
	})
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
