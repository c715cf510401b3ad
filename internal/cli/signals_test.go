package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

const cart = `name: cart
tasks:
  - {name: item, taskReferenceName: item, type: PULL_WORKFLOW_MESSAGES, inputParameters: {name: item}}
  - {name: pay, taskReferenceName: pay, type: PULL_WORKFLOW_MESSAGES, inputParameters: {name: paid}}
`

const coupon = `{id: coupon, version: 1, after: pay, tasks: [{name: redeem, taskReferenceName: redeem, type: NOOP}]}`

func TestSendStartsAndReachesARun(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(cart)
	n.call("send", "item", "--correlation-id=li").exits(cli.ExitFailure, `NOT_FOUND: no run matches`)
	n.call("send", "item").exits(cli.ExitUsage, `--to.* or --correlation-id`)
	n.call("send", "item", "--correlation-id=li", "--start").exits(cli.ExitUsage, `--start needs --workflow`)
	var answer model.SignalAnswer
	n.call("send", "item", "--correlation-id=li", "--workflow=cart", "--start", "--json").exits(0).decode(&answer)
	id := answer.WorkflowID
	n.call("get", id).exits(0, `pay waits for a signal: attacca send paid --to `+id)
	n.call("send", "paid", "--to", id, "--id=p", `--payload={"amount": 5}`).exits(0, `^ACCEPTED `+id)
	n.call("send", "paid", "--to", id, "--id=p").exits(0, `^DUPLICATE `+id)
	n.call("send", "paid", "--to", id).exits(cli.ExitFailure, `ENDED: the workflow is COMPLETED`)
	n.call("get", id).exits(0, `"payload":\{"amount":5\}`)
}

func TestSkillsAreAddedListedAndRemoved(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(cart)
	id := n.start("cart")
	n.call("skill", "add", id, write(t, "skills.yaml", coupon+"\n---\n{id: empty, version: 1}")).
		exits(cli.ExitFailure, `^ADDED coupon version 1`, `INVALID empty version 1: tasks:`)
	n.call("skill", "list", id).exits(0, `^coupon +1 +PENDING +after pay`)
	n.call("skill", "remove", id, "coupon", "--version=2").exits(0, `^REMOVED coupon version 2`)
	n.call("send", "AddSkill", "--to", id, "--payload=@"+write(t, "coupon.yaml", coupon)).exits(cli.ExitFailure, `STALE coupon version 1`)
}

func TestARolloutIsSteered(t *testing.T) {
	t.Parallel()
	n, skill := serve(t), "--skill="+write(t, "coupon.yaml", coupon)
	n.apply(cart)
	id := n.start("cart")
	n.call("rollout", "create", "trial", "--workflow=cart", skill, "--dry-run", "--wait").exits(0, `DONE +0 +ADDED=1 \(dry run\)`)
	n.call("rollout", "create", "real", "--workflow=cart", skill, "--percent=0", "--wait").exits(0, `^real +cart +coupon version 1 +0 +DONE +0 *$`)
	n.call("rollout", "pause", "real").exits(0, `^paused real`)
	n.call("rollout", "raise", "real", "100").exits(0, `^raised real`)
	n.call("rollout", "raise", "real", "50").exits(cli.ExitFailure, `must be from 100`)
	n.call("rollout", "get", "real").exits(0, `100 +PAUSED`)
	n.call("rollout", "resume", "real").exits(0)
	for rollout := new(model.Rollout); rollout.State != model.RolloutDone; {
		n.call("rollout", "get", "real", "--json").exits(0).decode(rollout)
	}
	n.call("skill", "list", id).exits(0, `^coupon +1 +PENDING .* real$`)
	n.call("rollout", "apply", "real").exits(cli.ExitFailure, `not a dry run`)
	n.call("rollout", "apply", "trial").exits(0, `^applied trial`)
	n.call("rollout", "delete", "trial").exits(0)
	n.call("rollout", "list").exits(0, `COUNTS\nreal .* ADDED=1\n\z`)
}
