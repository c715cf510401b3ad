package route

import (
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxBulkIDs = 1000
	// bulkWorkers is enough for a bulk call's writes to share commits, and too few to crowd out other callers.
	bulkWorkers = 16
)

// BulkHandler takes a list of ids or names, and says for which it succeeded.
type BulkHandler = func(*Request, *[]string, Writer[model.BulkResponse]) error

// ForEachID acts on a few ids at a time. It starts nothing once the client has gone.
func ForEachID(act func(r *Request, id string) error) BulkHandler {
	return ForAllIDs(func(r *Request, ids []string) []error {
		errs := make([]error, len(ids))
		var group errgroup.Group
		group.SetLimit(bulkWorkers)
		for i, id := range ids {
			group.Go(func() error {
				if errs[i] = r.Ctx.Err(); errs[i] == nil {
					errs[i] = Contain(func() error { return act(r, id) })
				}
				return nil
			})
		}
		_ = group.Wait() // the outcomes are in errs
		return errs
	})
}

// ForAllIDs hands over all ids at once. act returns each one's outcome.
func ForAllIDs(act func(r *Request, ids []string) []error) BulkHandler {
	return func(r *Request, ids *[]string, _ Writer[model.BulkResponse]) error {
		return WriteBulk(r, *ids, func(ids []string, successes *view.List) (errs []error, err error) {
			errs = act(r, ids)
			for i := 0; i < len(ids) && err == nil; i++ {
				if errs[i] == nil {
					err = successes.Add(jsonv.AppendString(nil, ids[i]))
				}
			}
			return errs, err
		})
	}
}

// WriteBulk answers 200 even if some ids fail. do writes the successes in the order of the request, and returns each id's failure.
func WriteBulk(r *Request, ids []string, do func(ids []string, successes *view.List) ([]error, error)) error {
	if len(ids) == 0 || len(ids) > maxBulkIDs {
		return fault.Invalid("a bulk call takes 1 to %d ids or names, but got %d", maxBulkIDs, len(ids))
	}
	ids = Distinct(ids)
	if _, err := io.WriteString(r.Out, `{"bulkSuccessfulResults":[`); err != nil {
		return err
	}
	errs, err := do(ids, &view.List{Reply: r.Out})
	failures := jsonv.NewObject()
	for i, failure := range errs {
		if failure != nil {
			r.LogUnexpected(failure)
			failures.Set(ids[i], failure.Error())
		}
	}
	if err == nil {
		_, err = r.Out.Write(append(jsonv.Append([]byte(`],"bulkErrorResults":`), failures), '}'))
	}
	return err
}

// Distinct keeps the first of each value, in order.
func Distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
