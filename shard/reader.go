package shard

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

// Pages are sized by what the previous one held.
const (
	firstPage = 16
	maxPage   = 5000
	pageBytes = 4 << 20
)

// reader reads the results of a run's shards.
type reader[Part any] struct {
	job    *job
	reduce *model.Task
	// err is kept, so that a reduce which overlooks it cannot succeed on some of the results.
	err error
}

func (r *reader[Part]) all(ctx context.Context) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		if err := r.read(ctx, yield); err != nil {
			r.err = err
			var none Part
			yield(none, err)
		}
	}
}

func (r *reader[Part]) read(ctx context.Context, yield func(Part, error) bool) error {
	for page := (client.Page{Size: firstPage}); ; {
		progress, err := r.job.client.JobParts(ctx, r.reduce, page)
		if err != nil {
			return fmt.Errorf("read the shards' results: %w", err)
		}
		largest := 1
		for _, batch := range progress.Batches {
			var out output[Part]
			if err := json.Unmarshal(batch.Output, &out); err != nil {
				return fmt.Errorf("read the result of shard %d: %w", batch.Index, err)
			}
			if !yield(out.Result, nil) {
				return nil
			}
			largest = max(largest, len(batch.Item)+len(batch.Output))
		}
		page.Start += len(progress.Batches)
		if page.Start >= progress.Succeeded {
			return nil
		}
		if len(progress.Batches) == 0 {
			return fmt.Errorf("the server lists %d of the %d shards that succeeded", page.Start, progress.Succeeded)
		}
		page.Size = min(max(pageBytes/largest, 1), maxPage)
	}
}
