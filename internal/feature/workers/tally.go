package workers

import (
	"cmp"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/store/entries"
)

// row is what one node saw in one minute.
type row struct {
	entries.Row
	Workers []tally `json:"workers"`
}

// tally is what one worker did.
type tally struct {
	WorkerID  string      `json:"id"`
	LastSeen  int64       `json:"seen"`
	Queues    []queueName `json:"queues,omitempty"`
	Completed int         `json:"completed,omitzero"`
	Failed    int         `json:"failed,omitzero"`
	Durations histogram   `json:"durations,omitempty"`
}

type queueName struct {
	TaskType string `json:"type"`
	Domain   string `json:"domain,omitzero"`
}

// histogram counts durations in rising buckets, so that those of several minutes and nodes can be added up.
type histogram []bucket

type bucket struct {
	Index int `json:"i"`
	Count int `json:"n"`
}

// bucketsPerDoubling keeps a percentile within 5%.
const bucketsPerDoubling = 8

func bucketOf(millis int64) bucket {
	return bucket{Index: int(math.Round(math.Log2(float64(max(millis, 0)+1)) * bucketsPerDoubling)), Count: 1}
}

func (h *histogram) add(more bucket) {
	at, found := slices.BinarySearchFunc(*h, more, func(a, b bucket) int { return cmp.Compare(a.Index, b.Index) })
	if found {
		(*h)[at].Count += more.Count
	} else {
		*h = slices.Insert(*h, at, more)
	}
}

// percentile is in milliseconds, and nil if nothing was counted.
func (h *histogram) percentile(percent int) *int64 {
	total, below := 0, 0
	for _, b := range *h {
		total += b.Count
	}
	for _, b := range *h {
		if below += b.Count; below*100 >= total*percent {
			return new(int64(math.Round(math.Exp2(float64(b.Index)/bucketsPerDoubling))) - 1)
		}
	}
	return nil
}
