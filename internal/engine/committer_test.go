package engine

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

type countedCommits struct {
	store.Store
	count atomic.Int64
}

func (s *countedCommits) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	s.count.Add(1)
	return s.Store.Commit(ctx, batch)
}

func TestABatchIsBoundedInRowsAndBytes(t *testing.T) {
	half := make([]byte, maxBatchBytes/2)
	for name, change := range map[string]*state.Change{
		"attempts": {Tasks: make([]state.TaskWrite, maxBatchRows/2)},
		"items":    {Items: make([]state.RunItemWrite, maxBatchRows/2)},
		"tags":     {Tags: make([]state.TagWrite, maxBatchRows/2)},
		"logs":     {Logs: []state.Log{{Text: string(half)}}},
		"payloads": {Blobs: []state.Blob{{Data: half}}},
		"messages": {Sent: []state.Envelope{{Body: half}}},
		"entries":  {Entries: []state.EntryWrite{{Entry: state.Entry{Body: half}}}},
	} {
		c := new(committer)
		c.changes = slices.Repeat([]*pendingChange{{change: change}}, 5)
		if r := c.take(); len(r.changes) != 2 || len(c.changes) != 3 {
			t.Errorf("%s: a batch took %d Changes that each half fill one", name, len(r.changes))
		}
	}
}

func TestTheCommitterLetsGoOfWhatItHasWritten(t *testing.T) {
	c := new(committer)
	c.changes = append(make([]*pendingChange, 0, 8), &pendingChange{change: new(state.Change)})
	written := weak.Make(c.changes[0])
	c.take()
	if runtime.GC(); written.Value() != nil {
		t.Error("an idle committer still holds its last Change")
	}
	runtime.KeepAlive(c)
}

// BenchmarkCommitter has writers each wait until a new run with one task is on disk, and shows how many share a transaction.
func BenchmarkCommitter(b *testing.B) {
	for _, writers := range []int{1, 8, 64, 512} {
		b.Run(fmt.Sprint(writers, "-writers"), func(b *testing.B) {
			opened, err := sqlite.Open(b.Context(), b.TempDir(), sqlite.Options{})
			if err != nil {
				b.Fatal(err)
			}
			defer opened.Close()
			counted := &countedCommits{Store: opened}
			e := New(Options{Store: counted})
			e.loops.Go(e.committer.run)
			defer e.Stop(0)
			var last atomic.Int64
			var running sync.WaitGroup
			b.ReportAllocs()
			b.ResetTimer()
			for range writers {
				running.Go(func() {
					for key := last.Add(1); key <= int64(b.N); key = last.Add(1) {
						if err := e.committer.commit(&pendingChange{change: storetest.Start(state.Key(key), state.Work{Queue: "pack", Ready: true})}); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			running.Wait()
			b.StopTimer()
			b.ReportMetric(float64(b.N)/float64(counted.count.Load()), "changes/commit")
		})
	}
}
