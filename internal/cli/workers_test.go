package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli"
)

func TestAWorkerIsListedDrainedAndReleased(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(`{"name": "job", "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}`)
	id := n.start("job")
	const worker = "pod/7 a+b"
	c, err := client.New(n.url)
	if err != nil {
		t.Fatal(err)
	}
	expectTasks := func(want int) {
		t.Helper()
		if tasks, err := c.Poll(t.Context(), client.Poll{TaskType: "pack", WorkerID: worker}); err != nil || len(tasks) != want {
			t.Fatalf("the poll got %d tasks, want %d: %v", len(tasks), want, err)
		}
	}
	expectTasks(1)
	n.call("workers", "drain", "pod/8").exits(cli.ExitFailure, `lists no worker "pod/8"`)
	n.call("workers", "drain", "pod/8", "--unseen").exits(0, `^drained pod/8$`)
	n.call("workers", "drain", worker).exits(0, `^drained pod/7`)
	n.call("workers").exits(0, `^pod/7 a\+b +drained +1 +0 +0 .* pack$`)
	n.call("workers", "release", worker).exits(0, `^released 1 `)
	expectTasks(0)
	n.call("explain", id).exits(0, `DRAINED .*pod/7`)
	n.call("workers", "resume", worker).exits(0, `^resumed pod/7`)
	expectTasks(1)
}
