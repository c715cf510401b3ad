package faults

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

func TestAFullDiskLosesNothing(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	disk := t.TempDir()
	if err := unix.Mount("attacca-test", disk, "tmpfs", 0, "size=256m"); err != nil {
		testenv.Skip(t, "run as a user who may mount a tmpfs ("+err.Error()+"); the limit on file size stands in")
	}
	t.Cleanup(func() { check(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	node := harness.Start(t, harness.Options{Data: disk})
	ballast := filepath.Join(disk, "ballast")

	// With little room left, runs go on but none starts.
	held := holdRun(t, node.Client)
	fill(t, ballast, 32<<20)
	harness.Eventually(t, func() error {
		id, err := node.StartWorkflow("held", nil)
		if err == nil {
			node.Must(http.MethodDelete, "/workflow/"+id, nil, nil)
			return errors.New("runs still start")
		}
		wantRetryLater(t, err)
		return nil
	})
	held.finish(node.Client, "done")
	check(t, os.Remove(ballast))
	harness.Eventually(t, func() error {
		id, err := node.StartWorkflow("held", nil)
		if err == nil {
			node.Must(http.MethodDelete, "/workflow/"+id, nil, nil)
		}
		return err
	})

	outlastFullDisk(t, node, func() { fill(t, ballast, 0) }, func() { check(t, os.Remove(ballast)) })
}

// fill writes to a file until its disk has only so many bytes free.
func fill(t *testing.T, path string, leave int64) {
	file, err := os.Create(path)
	check(t, err)
	defer file.Close()
	for err == nil {
		_, err = file.Write(make([]byte, 1<<20))
	}
	if !errors.Is(err, unix.ENOSPC) {
		t.Fatal(err)
	}
	info, err := file.Stat()
	check(t, err)
	check(t, file.Truncate(info.Size()-leave))
}

// RLIMIT_FSIZE fails every write to a file, and needs no privilege.
func TestALimitOnFileSizeLosesNothing(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	var usual unix.Rlimit
	check(t, unix.Prlimit(node.PID(), unix.RLIMIT_FSIZE, nil, &usual))
	limitTo := func(bytes uint64) func() {
		return func() {
			check(t, unix.Prlimit(node.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: usual.Max}, nil))
		}
	}
	outlastFullDisk(t, node, limitTo(0), limitTo(usual.Cur))
}

func outlastFullDisk(t *testing.T, node *harness.Node, fill, free func()) {
	held := holdRun(t, node.Client)
	work := load.Start(t, node.Client)
	// This is more than the write-ahead log may have to spare. It is random, since what repeats is stored once.
	noise := make([]byte, 12<<20)
	_, _ = rand.Read(noise) // never fails
	large := hex.EncodeToString(noise)
	for range 2 * *rounds {
		work.AwaitResults(100)
		fill()
		wantRetryLater(t, held.report(node.Client, large))
		if run, err := node.Workflow(held.task.WorkflowInstanceID); err != nil || run.Status != "RUNNING" {
			t.Errorf("reading the held run gave the status %q and the error %v", run.Status, err)
		}
		time.Sleep(time.Second)
		free()
	}
	held.finish(node.Client, "accepted")
	work.AwaitResults(100)
	awaitHealth(t, node, http.StatusOK)
	node.Restart() // the audit must read the disk, not a cache
	work.Finish()
}
