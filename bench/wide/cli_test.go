package wide

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

// commandLine starts a process for each call. Its tasks are done by the Go SDK's worker.
type commandLine struct {
	like *exec.Cmd
	url  string
}

func connectCLI(b *testing.B, node *harness.Node) caller {
	connectGo(b, node)
	return commandLine{harness.Command(b), node.URL}
}

// call gives the command a value on its standard input, and decodes what it prints.
func (c commandLine) call(ctx context.Context, given, reply any, args ...string) error {
	text, err := json.Marshal(given)
	if err != nil {
		return err
	}
	var notes strings.Builder
	cmd := exec.CommandContext(ctx, c.like.Path, append(args, "--server", c.url, "--json")...)
	cmd.Env, cmd.Dir, cmd.Stdin, cmd.Stderr = c.like.Env, c.like.Dir, bytes.NewReader(text), &notes
	if text, err = cmd.Output(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, &notes)
	}
	return json.Unmarshal(text, reply)
}

func (c commandLine) run(ctx context.Context, workflow string, n int, data *payload) (any, error) {
	var run runJSON
	err := c.call(ctx, input{n, data.records}, &run, "start", workflow, "--input", "@-", "--watch")
	return run.Output, err
}

func (c commandLine) start(ctx context.Context, workflow string, n int, data *payload) (string, error) {
	var run runJSON
	err := c.call(ctx, input{n, data.records}, &run, "start", workflow, "--input", "@-")
	return run.WorkflowID, err
}

func (c commandLine) await(ctx context.Context, id string) (any, error) {
	var run runJSON
	err := c.call(ctx, nil, &run, "watch", id)
	return run.Output, err
}

func (c commandLine) signal(ctx context.Context, id, name string, n int, data *payload) error {
	return c.call(ctx, input{n, data.records}, new(any), "send", name, "--to", id, "--payload", "@-")
}

func (c commandLine) addSkill(ctx context.Context, id string, skill *model.Skill) error {
	return c.call(ctx, skill, new(any), "skill", "add", id, "-")
}

func (c commandLine) read(ctx context.Context, id string) ([]any, error) {
	var run runJSON
	err := c.call(ctx, nil, &run, "get", id)
	return run.outputs(), err
}

func (c commandLine) search(ctx context.Context, query string) ([]string, error) {
	var found foundJSON
	err := c.call(ctx, nil, &found, "list", "--query", query)
	return found.ids(), err
}
