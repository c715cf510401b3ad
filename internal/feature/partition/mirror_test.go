package partition_test

import (
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/model"
)

// withClock returns a namespace that shares the workflow "up", and one whose workflow "down" awaits it.
func withClock(t *testing.T) (server *attaccatest.Server, owner, waiter *cluster) {
	t.Parallel()
	server = attaccatest.New(t)
	waiter = (&cluster{t: t, urls: []string{server.URL}}).with()
	owner = waiter.namespace(model.Namespace{Name: "sales"})
	owner.defineWith("up", `"sharedWith": ["*"]`, noop)
	waiter.define("down", awaits("up", `"namespace": "sales"`))
	return server, owner, waiter
}

func TestAWaitEndsIfItsUpstreamNamespaceIsDeleted(t *testing.T) {
	server, _, c := withClock(t)
	down := c.start("down", night)
	c.waits(down, model.CauseUpstream, 1)
	c.ok(c.DeleteNamespace(c.ctx(), "sales"))
	c.eventually("the run", func() any {
		server.Advance(time.Hour)
		status, err := c.Status(c.ctx(), down)
		c.ok(err)
		return status
	}, model.WorkflowFailed)
	c.says("its reason", c.reaches(down, model.WorkflowFailed).ReasonForIncompletion, "not shared")
}

func TestConsumersBecomeStaleLongAfterWhatTheyConsumedWasRemoved(t *testing.T) {
	server, owner, c := withClock(t)
	owner.define("own", awaits("up"))
	for _, partition := range []string{night, nextNight} {
		up := owner.complete("up", partition)
		owner.complete("own", partition)
		down := c.complete("down", partition)
		c.ok(owner.Remove(c.ctx(), up))
		if partition == nextNight { // nothing is left to keep its mirror
			c.ok(c.Remove(c.ctx(), down))
		}
	}
	server.Advance(25 * time.Hour)
	down := c.start("down", nextNight)
	c.waits(down, model.CauseUpstream, 1)
	owner.start("up", night)
	owner.start("up", nextNight)
	c.reaches(down, model.WorkflowCompleted)
	c.stale("down/" + night)
	owner.stale("own/"+night, "own/"+nextNight)
}
