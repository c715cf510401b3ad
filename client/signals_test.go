package client_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

func ExampleClient_AddSkills() {
	ctx, server := context.Background(), must(attaccatest.Start())
	defer server.Close()
	c := server.Client

	check(c.SaveWorkflowDefs(ctx, must(client.Workflow{
		Name:   "order",
		Steps:  []client.Step{client.Pull("payment", "paid")},
		Output: map[string]any{"points": "${workflow.variables.points}"},
	}.Build())))
	id := must(c.Start(ctx, "order", nil))

	answers := must(c.AddSkills(ctx, id, must(client.Skill{ID: "loyalty", After: "payment", Steps: []client.Step{
		client.System(model.TypeSetVariable, "award").With("points", client.Output("payment", "messages[0].payload.amount")),
	}}.Build())))
	check(c.Signal(ctx, id, "paid", map[string]any{"amount": 120}))

	var output struct{ Points int }
	check(c.Await(ctx, id, &output))
	fmt.Println(answers[0].Verdict, must(c.Skills(ctx, id))[0].State, output.Points)
	// Output: ADDED COMPLETED 120
}

func TestARefusedSignalIsAnError(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.Pull("any", ""))
	id := must(c.Start(ctx, "flow", nil))
	equal(t, "no name", errors.Is(c.Signal(ctx, id, "", nil), client.ErrInvalid), true)
	equal(t, "no run", errors.Is(c.Signal(ctx, "none", "x", nil), client.ErrNotFound), true)
	check(c.Signal(ctx, id, "x", nil))
	equal(t, "an ended run", errors.Is(c.Signal(ctx, id, "x", nil), client.ErrConflict), true)
}

func TestSteeringARollout(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.Task("a"))
	must(c.Start(ctx, "flow", nil))
	skill := must(client.Skill{ID: "s", After: "a", Steps: []client.Step{client.Task("b")}}.Build())
	must(c.CreateRollout(ctx, model.RolloutRequest{Name: "a/b", WorkflowName: "flow", Skill: skill, Percent: new(0), DryRun: true}))
	equal(t, "whether it is still a dry run", must(c.ApplyRollout(ctx, "a/b")).DryRun, false)
	concerns := must(c.Attention(ctx)).Concerns
	equal(t, "the concern", concerns[0].Kind, model.ConcernNoWorker)
	check(c.Dismiss(ctx, model.Dismissal{ConcernKey: concerns[0].ConcernKey}))
	equal(t, "concerns left", len(must(c.Attention(ctx)).Concerns), 0)
	check(c.PauseRollout(ctx, "a/b"))
	check(c.RaiseRollout(ctx, "a/b", 100))
	equal(t, "the state", must(c.Rollouts(ctx))[0].State, model.RolloutPaused)
	check(c.ResumeRollout(ctx, "a/b"))
	for must(c.Rollout(ctx, "a/b")).State != model.RolloutDone {
		time.Sleep(5 * time.Millisecond)
	}
	equal(t, "runs given the skill", must(c.Rollout(ctx, "a/b")).Counts[model.SkillAdded], 1)
	check(c.DeleteRollout(ctx, "a/b"))
	equal(t, "rollouts left", len(must(c.Rollouts(ctx))), 0)
}
