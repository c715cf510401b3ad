package spool

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"
)

func TestALargeReplyIsWholeWithOrWithoutAFile(t *testing.T) {
	want := bytes.Repeat([]byte("0123456789a"), 30_000)
	for name, c := range map[string]struct {
		folder string
		room   int64
	}{"a file": {"", diskBytes}, "too little room": {"", 100_000}, "no folder": {"none", diskBytes}} {
		folder := t.TempDir()
		t.Setenv("TMPDIR", filepath.Join(folder, c.folder))
		b := Budget{semaphore.NewWeighted(MemoryBytes), semaphore.NewWeighted(c.room)}
		share := b.Share(t.Context())
		data, err := share.Read(bytes.NewReader(want), 1<<20)
		share.Release()
		left, _ := os.ReadDir(folder)
		if !bytes.Equal(data, want) || len(left) > 0 || !b.memory.TryAcquire(MemoryBytes) || !b.disk.TryAcquire(c.room) {
			t.Errorf("with %s: %v, %d of %d bytes, and %d files or a share are left", name, err, len(data), len(want), len(left))
		}
	}
}

func TestAShareHoldsItsLastReplyUntilItsCallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, large := NewBudget(), make([]byte, MemoryBytes/2+1)
		call, end := context.WithCancel(t.Context())
		first, second := b.Share(call), make(chan int, 1)
		for range 2 {
			if _, err := first.Read(bytes.NewReader(large), MemoryBytes); err != nil {
				t.Fatal(err)
			}
		}
		go func() {
			data, _ := b.Share(t.Context()).Read(bytes.NewReader(large), MemoryBytes)
			second <- len(data)
		}()
		if synctest.Wait(); len(second) > 0 {
			t.Error("two replies are in memory")
		}
		if end(); <-second != len(large) {
			t.Error("the reply was cut")
		}
	})
}
