package workers

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

func copyFile(ctx context.Context, handle string, times int) (string, error) {
	return worker.WriteFile(ctx, "copy.bin", "", func(to io.Writer) error {
		for range times {
			from, err := worker.OpenFile(ctx, handle)
			if err != nil {
				return err
			}
			_, err = io.Copy(to, from)
			if from.Close(); err != nil {
				return err
			}
		}
		return nil
	})
}

// copying starts a run whose probe copies one of the run's files, or else the one with the given handle.
func (r rig) copying(content []byte, handle string, times int) (id string) {
	id, err := r.Start(r.ctx, "copying", map[string]int{"times": times})
	r.ok(err)
	if handle == "" {
		file, err := r.WriteFile(r.ctx, model.FileRequest{WorkflowID: id}, bytes.NewReader(content))
		r.ok(err)
		handle = file.Handle
	}
	r.node.Must("POST", "/tasks/"+id+"/given/COMPLETED", map[string]string{"handle": handle}, nil)
	return id
}

// passFromUpstream has a probe copy a file of the run that its own has awaited.
func passFromUpstream(r rig, content []byte) {
	r.node.Register(`{"name": "up", "tasks": [{"name": "given", "taskReferenceName": "given", "type": "WAIT"}]}`,
		`{"name": "down", "tasks": [{"name": "up", "taskReferenceName": "up", "type": "AWAIT_WORKFLOW", "inputParameters": {"name": "up"}},
		{"name": "probe", "taskReferenceName": "probe", "inputParameters": {"copy": "${up.output.output.handle}", "times": 1}}]}`)
	var up, down string
	r.node.Must("POST", "/workflow", `{"name": "up", "partition": "mon"}`, &up)
	r.node.Must("POST", "/workflow", `{"name": "down", "partition": "mon"}`, &down)
	file, err := r.WriteFile(r.ctx, model.FileRequest{WorkflowID: up}, bytes.NewReader(content))
	r.ok(err)
	r.node.Must("POST", "/tasks/"+up+"/given/COMPLETED", map[string]string{"handle": file.Handle}, nil)
	var output struct{ Handle string }
	r.ok(json.Unmarshal(r.ends(down, completed, completed).OutputData, &output))
	copied, err := r.File(r.ctx, down, output.Handle)
	r.ok(err)
	r.equal("the checksum of an upstream file's copy", copied.ContentHash, file.ContentHash)
}

func filesAreStreamed(_ *testing.T, r rig) {
	r.defineProbe(60)
	r.node.Register(`{"name": "copying", "tasks": [{"name": "given", "taskReferenceName": "given", "type": "WAIT"},
		{"name": "probe", "taskReferenceName": "probe", "inputParameters": {"copy": "${given.output.handle}", "times": "${workflow.input.times}"}}]}`)
	r.spawn("work")
	content := make([]byte, 3<<20+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content) // never fails
	for _, content := range [][]byte{content, nil} {
		id := r.copying(content, "", 2)
		task := r.ends(id, completed, completed)
		var output struct{ Handle string }
		r.ok(json.Unmarshal(task.OutputData, &output))
		file, err := r.File(r.ctx, id, output.Handle)
		r.ok(err)
		r.equal("the copy's name and task", file.FileName+" "+file.TaskID, "copy.bin "+task.TaskID)
		copied, err := r.OpenFile(r.ctx, id, output.Handle)
		r.ok(err)
		got, err := io.ReadAll(copied)
		r.ok(err)
		r.ok(copied.Close())
		r.equal("whether the copy is right", bytes.Equal(got, bytes.Repeat(content, 2)), "true")
	}
	passFromUpstream(r, content)
	failure := func(id string) string {
		return r.ends(id, completed, model.TaskFailed, model.TaskFailed).ReasonForIncompletion
	}
	r.contains("the failure to read", failure(r.copying(nil, model.FileHandlePrefix+"none", 1)), "file not found: none")
	r.contains("the failure to write", failure(r.copying(content, "", 8)), "--max-file")
}
