package partition_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func TestTheCurrentRunIsTheLastOneCreated(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("up", gate)
		c.define("down", awaits("up"))
		older, newer := c.start("up", night), c.start("up", night)
		c.pass(older, nil)
		c.ok(c.Restart(c.ctx(), older))
		c.pass(older, nil)
		down := c.start("down", night)
		c.equal("the awaited run", c.waits(down, model.CauseUpstream, 1).Upstream.WorkflowID, newer)

		c.ok(c.Remove(c.ctx(), newer))
		c.says("after its removal", c.waits(down, model.CauseUpstream, 1).Detail, "no run")
		page, err := c.Partitions(c.ctx(), model.PartitionQuery{WorkflowName: "up"})
		c.ok(err)
		c.equal("the current runs", page.Results, "[]")

		third := c.start("up", night)
		c.pass(third, nil)
		c.says("the output", c.reaches(down, model.WorkflowCompleted).Output, third)
	})
}

func TestRacingStartsOfOnePartitionAllSucceed(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("up", noop)
		var starts sync.WaitGroup
		errs := make([]error, 16)
		for i := range errs {
			starts.Go(func() {
				node := c.Client
				if i%2 == 0 {
					node = c.starter
				}
				_, errs[i] = node.StartWith(c.ctx(), model.StartWorkflowRequest{Name: "up", Partition: night})
			})
		}
		starts.Wait()
		c.equal("the errors", errs, make([]error, len(errs)))
		c.equal("the current run", c.current("up", night).Status, model.WorkflowCompleted)
	})
}

func TestPartitionsAreListedInOrderWithinTheirBounds(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("b", noop)
		c.define("a", noop)
		for _, partition := range []string{"2026-03-10", "2026-03-09", "2026-03-09T01", "2026-02-28", "é", "z", "1"} {
			c.start("b", partition)
		}
		c.start("a", "2026-03-09")
		for want, query := range map[string]model.PartitionQuery{
			"8: a2026-03-09 b1 b2026-02-28":       {Size: 3},
			"8: bz bé":                            {Start: 6},
			"2: a2026-03-09 b2026-03-09":          {From: "2026-03", To: "2026-03-09"},
			"4: b2026-03-09T01 b2026-03-10 bz bé": {WorkflowName: "b", From: "2026-03-09 "},
			"0:":                                  {WorkflowName: "c"},
			"2: b1 b2026-02-28":                   {To: "2026-03"},
			"1: bé":                               {From: "zz"},
		} {
			page, err := c.Partitions(c.ctx(), query)
			c.ok(err)
			got := fmt.Sprint(page.TotalHits, ":")
			for _, run := range page.Results {
				got += " " + run.WorkflowName + run.Partition
			}
			c.equal(fmt.Sprintf("%+v", query), got, want)
		}
	})
}

func TestAwaitsInsideOperatorsAndSkillsConsumeForTheTopRun(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		const batches = 40
		for _, name := range []string{"each", "loop", "child", "skill"} {
			c.define(name, noop)
		}
		c.define("inner", awaits("child"))
		c.define("down", fmt.Sprintf(`{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [
				[{"name": "all", "taskReferenceName": "all", "type": "FOR_EACH", "inputParameters": {"items": [%s1], "maxConcurrency": %d}, "loopOver": [%s]}],
				[{"name": "days", "taskReferenceName": "days", "type": "DO_WHILE", "items": "${workflow.input.days}", "loopOver": [%s]}],
				[{"name": "sub", "taskReferenceName": "sub", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "inner"}}]]}`,
			strings.Repeat("1,", batches-1), batches, awaits("each"), awaits("loop", `"offsetDays": "${days.output.loopItem}"`)),
			`{"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["all", "days", "sub"]}`, noop)
		down, err := c.StartWith(c.ctx(), model.StartWorkflowRequest{Name: "down", Partition: night, Input: model.Object(`{"days": [-1, 0]}`)})
		c.ok(err)
		_, err = c.Do(c.ctx(), http.MethodPost, []string{"workflow", down, "skills"}, nil, []byte(`{"id": "s", "version": 1, "after": "join", "tasks": [`+awaits("skill")+`]}`))
		c.ok(err)
		c.waits(down, model.CauseUpstream, batches+2)

		upstream := [][2]string{{"each", night}, {"loop", night}, {"loop", "2026-02-28"}, {"child", night}, {"skill", night}}
		for _, up := range upstream {
			c.start(up[0], up[1])
		}
		c.reaches(down, model.WorkflowCompleted)
		for _, up := range upstream {
			runs, err := c.Redo(c.ctx(), model.RedoRequest{WorkflowName: up[0], Partition: up[1], Downstream: true, DryRun: true})
			c.ok(err)
			c.equal(fmt.Sprint("downstream of ", up), runs[1:], []model.RedoneRun{{WorkflowName: "down", Partition: night, Replaces: down}})
		}
	})
}

func TestAReopenedRunWaitsAgainAndIsStaleUntilItConsumesAgain(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("up", gate)
		c.define("mid", awaits("up"))
		c.define("down", awaits("mid"))
		up, mid, down := c.start("up", night), c.start("mid", night), c.start("down", night)
		c.ok(c.Terminate(c.ctx(), mid, ""))
		c.ok(c.Retry(c.ctx(), mid))
		c.pass(up, map[string]int{"rows": 1})
		c.reaches(down, model.WorkflowCompleted)

		c.ok(c.Restart(c.ctx(), up))
		c.stale("down/"+night, "mid/"+night)
		c.ok(c.Rerun(c.ctx(), mid, model.RerunRequest{ReRunFromTaskID: c.reaches(mid, model.WorkflowCompleted).Tasks[1].TaskID}))
		c.waits(mid, model.CauseUpstream, 1)
		c.stale("down/"+night, "mid/"+night)
		c.pass(up, map[string]int{"rows": 2})
		c.says("the rerun's output", c.reaches(mid, model.WorkflowCompleted).Output, `"rows":2`)
		c.stale("down/" + night)
		c.ok(c.Restart(c.ctx(), down))
		c.says("the restart's output", c.reaches(down, model.WorkflowCompleted).Output, `"rows":2`)
		c.stale()

		c.ok(c.Remove(c.ctx(), up))
		c.complete("down", night)
		c.stale()
		c.start("up", night)
		c.stale("down/"+night, "mid/"+night)
	})
}

func TestAnAwaitFailsWithItsReason(t *testing.T) {
	config := server.Config{Limits: server.Limits{WorkflowDepth: 3}}
	onBothStoresWith(t, config, func(c *cluster) {
		for reason, of := range map[string]struct{ partition, task string }{
			"no partition of up":          {"", awaits("up")},
			"of the form yyyy-MM-dd":      {"week 9", awaits("up", `"offsetDays": -1`)},
			"must be a whole number":      {night, awaits("up", `"offsetDays": "${workflow.partition}"`)},
			"partition 2026-03-01 of wor": {night, awaits("absent", `"startIfMissing": true`)},
			"not shared":                  {night, awaits("up", `"namespace": "nowhere"`)},
		} {
			c.define("down", of.task)
			c.says("the reason", c.reaches(c.start("down", of.partition), model.WorkflowFailed).Tasks[0].ReasonForIncompletion, reason)
		}

		c.define("chain", awaits("chain", `"offsetDays": -1`, `"startIfMissing": true`))
		c.start("chain", "2026-03-09")
		c.says("the last of a chain", c.reaches(c.current("chain", "2026-03-06").WorkflowID, model.WorkflowFailed).ReasonForIncompletion, "--max-workflow-depth")
		c.equal("the runs of the chain", c.runsOf("chain"), 4)
	})
}

func TestMaskedFieldsStayMaskedDownstream(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.defineWith("up", `"maskedFields": ["pin"], "outputParameters": {"pin": "1234"}`, noop)
		c.define("down", awaits("up"))
		c.start("up", night)
		c.says("the output", c.reaches(c.start("down", night), model.WorkflowCompleted).Output, `"pin":"***"`)
	})
}

func TestRetentionKeepsARunWhileAnOpenOneHasConsumedIt(t *testing.T) {
	config := server.Config{RetainWorkflow: map[string]time.Duration{"up": time.Second}}
	onBothStoresWith(t, config, func(c *cluster) {
		c.define("up", noop)
		c.define("down", awaits("up", `"startIfMissing": true`), gate)
		down := c.start("down", night)
		c.waits(down, model.CauseSignal, 1)
		c.start("up", nextNight)
		c.eventually("the runs that are kept", func() any { return c.runsOf("up") }, 1)
		c.current("up", night)
		c.pass(down, nil)
		c.eventually("the runs that are kept", func() any { return c.runsOf("up") }, 0)
		c.stale()
	})
}

func TestAnotherNamespaceAwaitsASharedWorkflow(t *testing.T) {
	onBothStores(t, func(owner *cluster) {
		c := owner.namespace(model.Namespace{Name: "reports"})
		owner.defineWith("up", `"sharedWith": ["reports"]`, gate)
		owner.define("private", noop)
		c.define("up", noop)
		c.define("down", awaits("up", `"namespace": "default"`, `"startIfMissing": true`))
		c.define("nosy", awaits("private", `"namespace": "default"`))
		owner.complete("private", night)
		c.says("a private workflow", c.reaches(c.start("nosy", night), model.WorkflowFailed).ReasonForIncompletion, "not shared")

		c.complete("up", night) // of the same name, and another workflow
		down := c.start("down", night)
		up := owner.current("up", night).WorkflowID
		c.equal("its label", owner.reaches(up, model.WorkflowRunning).Labels["caller"], "reports")
		c.eventually("the awaited run", func() any { return c.waits(down, model.CauseUpstream, 1).Upstream.WorkflowID }, up)
		owner.pass(up, map[string]int{"rows": 1})
		c.says("the output", c.reaches(down, model.WorkflowCompleted).Output, `"rows":1`)

		runs, err := owner.redo("up", night)
		c.ok(err)
		c.equal("the redone runs", len(runs), 1)
		c.stale("down/" + night)
		down = c.start("down", night)
		owner.pass(runs[0].WorkflowID, map[string]int{"rows": 2})
		c.says("the new output", c.reaches(down, model.WorkflowCompleted).Output, `"rows":2`)
		c.stale()
		graph, err := c.PartitionGraph(c.ctx())
		c.ok(err)
		c.equal("the graph", graph, "[{down [default/up]} {nosy [default/private]}]")
	})
}

func TestExplainTellsAMisspeltUpstreamFromOneThatIsLate(t *testing.T) {
	c := launch(t, server.Config{}, 1)
	c.define("down", awaits("up"))
	id := c.start("down", night)
	const waits = "it waits for the partition " + night + " of workflow up, which has no run"
	c.equal("without a definition", c.waits(id, model.CauseUpstream, 1).Detail, waits+"; no workflow of that name is registered")
	c.define("up", noop)
	c.equal("with one", c.waits(id, model.CauseUpstream, 1).Detail, waits)
}
