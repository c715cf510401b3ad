package partition_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func names(runs []model.RedoneRun) (names []string) {
	for _, run := range runs {
		names = append(names, run.WorkflowName+"/"+run.Partition)
	}
	return names
}

func TestARedoKeepsWhatTheOldRunWasStartedWith(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.defineWith("up", `"labels": {"team": "old"}`, gate)
		request := model.StartWorkflowRequest{
			Name: "up", Partition: night, Input: model.Object(fmt.Sprintf(`{"pad":"%5000d"}`, 0)), CorrelationID: new("c"), Priority: 7, IdempotencyKey: "once",
			Labels: map[string]string{"city": "Oslo"}, TaskToDomain: map[string]string{"*": "blue"}, Callbacks: []model.Callback{{Sink: "conductor:done"}},
			FairnessKey: "acme",
		}
		old, err := c.StartWith(c.ctx(), request)
		c.ok(err)
		c.defineWith("up", `"version": 2, "labels": {"team": "new"}`, noop)
		runs, err := c.redo("up", night)
		c.ok(err)
		c.says("the old run", c.reaches(old, model.WorkflowTerminated).ReasonForIncompletion, "redo")
		run := c.reaches(runs[0].WorkflowID, model.WorkflowCompleted)
		c.equal("the new run", []any{run.WorkflowVersion, *run.CorrelationID, run.Priority, run.Labels, run.TaskToDomain, run.IdempotencyKey},
			"[2 c 7 map[city:Oslo team:new] map[*:blue] ]")
		c.equal("its fairness key", run.FairnessKey, "acme")
		c.equal("its input", string(run.Input), string(request.Input))
		deliveries, err := c.Callbacks(c.ctx(), run.WorkflowID)
		c.ok(err)
		c.equal("its callbacks", len(deliveries), 1)

		runs, err = c.Redo(c.ctx(), model.RedoRequest{WorkflowName: "up", Partition: night, Input: model.Object("{}")})
		c.ok(err)
		c.equal("another input", string(c.reaches(runs[0].WorkflowID, model.WorkflowCompleted).Input), "{}")
	})
}

func TestAMisspeltDryRunRedoesNothing(t *testing.T) {
	c := launch(t, server.Config{}, 1)
	c.define("up", noop)
	c.complete("up", night)
	_, err := c.Do(c.ctx(), http.MethodPost, []string{"partitions", "redo"}, nil, []byte(`{"workflowName": "up", "partition": "`+night+`", "dryrun": true}`))
	c.says("the refusal", err, `the nearest is "dryRun"`)
	c.equal("the runs", c.runsOf("up"), 1)
}

func TestARedoFollowsOffsetsAndOlderRunsAndLeavesTheRest(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("up", noop)
		c.define("lag", awaits("up", `"offsetDays": -1`))
		c.define("open", awaits("lag"), gate)
		c.define("late", gate, awaits("up"))
		c.complete("up", night)
		c.complete("up", nextNight)
		c.complete("lag", "2026-03-03")
		c.complete("lag", nextNight)
		open, late := c.start("open", nextNight), c.start("late", night)
		c.waits(open, model.CauseSignal, 1)
		c.complete("up", night) // so lag has consumed a run that is no longer current

		runs, err := c.redo("up", night)
		c.ok(err)
		c.equal("the redone runs", names(runs), "[up/2026-03-01 lag/2026-03-02 open/2026-03-02]")
		c.reaches(open, model.WorkflowTerminated)
		c.pass(runs[2].WorkflowID, nil)
		c.pass(late, nil)
		c.says("the run that was left to wait", c.reaches(late, model.WorkflowCompleted).Output, runs[0].WorkflowID)
		c.stale()
	})
}

func TestNoNewRunConsumesAnOldOneEvenIfItsDefinitionHasGainedANeed(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.define("up", noop)
		c.define("left", awaits("up"))
		c.define("right", awaits("up"))
		for _, order := range [][2]string{{"left", "right"}, {"right", "left"}} {
			partition := order[0]
			c.define(order[0], awaits("up"))
			c.define(order[1], awaits("up"))
			c.complete("up", partition)
			c.complete("left", partition)
			c.complete("right", partition)
			c.define(order[0], awaits(order[1]))
			_, err := c.redo("up", partition)
			c.ok(err)
			c.says("what it consumed", c.reaches(c.current(order[0], partition).WorkflowID, model.WorkflowCompleted).Output, c.current(order[1], partition).WorkflowID)
		}
	})
}

func TestARedoThatWouldBeRefusedChangesNothing(t *testing.T) {
	onBothStores(t, func(all *cluster) {
		c := all.namespace(model.Namespace{Name: "small", MaxOpenRuns: 2})
		c.define("up", noop)
		c.define("down", awaits("up"), gate)
		up, down := c.complete("up", night), c.start("down", night)
		c.waits(down, model.CauseSignal, 1)
		refused := func(part string) {
			t.Helper()
			_, err := c.redo("up", night)
			c.says("the refusal", err, part)
			c.equal("the current runs", c.current("up", night).WorkflowID+c.current("down", night).WorkflowID, up+down)
			c.reaches(down, model.WorkflowRunning)
		}
		c.defineWith("down", `"enforceSchema": true, "inputSchema": {"name": "s", "type": "JSON", "data": {"required": ["city"]}}`, noop)
		refused("of workflow down: the input")
		c.ok(c.DeleteWorkflowDef(c.ctx(), "down", 1))
		refused("cannot redo the partition 2026-03-01 of workflow down")
		c.define("down", awaits("up"), gate)
		other := c.start("down", nextNight)
		refused("maxOpenRuns")
		c.ok(c.UpdateNamespace(c.ctx(), &model.Namespace{Name: "small"}))
		c.defineWith("down", `"rateLimitConfig": {"concurrentExecLimit": 1, "policy": "REJECT"}`, awaits("up"), gate)
		refused("rate limit")

		c.ok(c.Terminate(c.ctx(), other, ""))
		runs, err := c.redo("up", night)
		c.ok(err)
		c.waits(runs[1].WorkflowID, model.CauseSignal, 1)
		_, err = c.redo("up", "2026-03-09")
		c.equal("a partition without a run", errors.Is(err, client.ErrNotFound), true)
	})
}

func TestARedoGoesOnAtThePaceOfAQuota(t *testing.T) {
	onBothStores(t, func(all *cluster) {
		c := all.namespace(model.Namespace{Name: "slow"})
		c.define("job", awaits("job", `"offsetDays": -1`))
		c.defineWith("job", `"version": 2`, noop)
		c.complete("job", night)
		c.ok(c.DeleteWorkflowDef(c.ctx(), "job", 2))
		for day := 2; day <= 4; day++ {
			c.complete("job", fmt.Sprint("2026-03-0", day))
		}
		c.ok(c.UpdateNamespace(c.ctx(), &model.Namespace{Name: "slow", StartsPerSecond: 2}))
		runs, err := c.redo("job", nextNight)
		c.ok(err)
		c.equal("the redone runs", names(runs), "[job/2026-03-02 job/2026-03-03 job/2026-03-04]")
		c.eventually("the runs", func() any { return c.runsOf("job") }, 7)
		c.says("the last", c.reaches(c.current("job", "2026-03-04").WorkflowID, model.WorkflowCompleted).Output, runs[0].WorkflowID)
	})
}

func TestARedoWhoseDefinitionBreaksGoesOnOnceThatIsMended(t *testing.T) {
	for _, ending := range []string{"mended", "redone"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			c := launch(t, server.Config{}, 1).namespace(model.Namespace{Name: "slow"})
			c.define("up", noop)
			c.define("mid", awaits("up"))
			c.define("low", awaits("mid"))
			c.define("late", awaits("low"))
			for _, name := range []string{"up", "mid", "low"} {
				c.complete(name, night)
			}
			c.ok(c.UpdateNamespace(c.ctx(), &model.Namespace{Name: "slow", StartsPerSecond: 1}))
			_, err := c.redo("up", night)
			c.ok(err)
			c.defineWith("low", `"enforceSchema": true, "inputSchema": {"name": "s", "type": "JSON", "data": {"required": ["city"]}}`, noop)
			c.ok(c.UpdateNamespace(c.ctx(), &model.Namespace{Name: "slow"}))
			late := c.start("late", night)
			c.eventually("the refusal is explained", func() any {
				explanation, err := c.Explain(c.ctx(), late)
				return err == nil && strings.Contains(fmt.Sprint(explanation), "keeps trying")
			}, true)

			if ending == "mended" {
				c.define("low", noop)
			} else {
				_, err = c.Redo(c.ctx(), model.RedoRequest{WorkflowName: "low", Partition: night, Input: model.Object(`{"city":"Oslo"}`)})
				c.ok(err)
			}
			c.says("what the waiter consumed", c.reaches(late, model.WorkflowCompleted).Output, c.current("low", night).WorkflowID)
			c.equal("the runs", c.runsOf("low"), 2)
		})
	}
}
