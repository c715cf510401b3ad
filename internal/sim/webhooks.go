package sim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/webhook"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const (
	// The webhook plainHook reaches every workflow. startingHook starts hookedWorkflow, and reaches only that.
	plainHook, startingHook = "plain", "starting"
	hookedWorkflow          = "hooked"
	// deliveryID is where actsOnce looks for the message that has started a run.
	deliveryID = "conductor.event.messageId"
	// clockSlack is more than any two nodes' clocks differ.
	clockSlack = 50
)

// delivery is one that a provider has sent. fields are what tasks match on.
type delivery struct {
	id, hook     string
	fields       map[string]string
	sent         int64
	acknowledged bool
	// takers has the LastTask of each run when it first took the delivery.
	takers map[*run]int
}

func providers(p profile) int { return p.providers }

func (s *simulation) addWebhooks() {
	s.providers = 2
	for _, w := range s.worlds {
		w.library.webhooks = true
	}
}

// webhookWait matches in one of three shapes, so that some come into use only after deliveries have.
func (a *generator) webhookWait(at spot) []object {
	matches := oneOf(a.random, object{"pick": a.pick()}, object{"pick": oneOf(a.random, picks...), "kind": "x"}, object{"kind": "y"})
	return a.withPolicies(a.task(at, model.TypeWaitForWebhook, object{"matches": matches, "timeoutSeconds": oneOf(a.random, 0, 0, 0, 1)}))
}

func (w *world) registerWebhooks() {
	if !w.library.webhooks {
		return
	}
	w.saveWorkflow(object{"name": hookedWorkflow, "tasks": []object{{
		"name": "next", "taskReferenceName": "next", "type": model.TypeWaitForWebhook, "inputParameters": object{"matches": object{"kind": "${workflow.input.kind}"}},
	}}})
	all := map[string]int{hookedWorkflow: 0, answerer: 0, "inline": 0, "inner": 0} // a skill may bring a wait to any run
	for _, name := range jobNames {
		all[name] = 0
	}
	for _, each := range w.library.workflows {
		all[each.name] = 0
	}
	hooked := map[string]int{hookedWorkflow: 0}
	for _, hook := range []model.Webhook{{Name: plainHook, Receivers: all}, {Name: startingHook, Receivers: hooked, WorkflowsToStart: hooked}} {
		hook.ID, hook.Verifier, hook.Headers, hook.IDPath = hook.Name, model.VerifierHeaders, map[string]string{"X-Token": "token"}, "id"
		w.save(object{"name": hook.Name}, func(ctx context.Context, c *catalog.Catalog) error {
			_, err := c.CreateWebhook(ctx, hook)
			return err
		})
	}
}

// provide is the provider that delivers at random, and in the recovery what a task lacks.
// It sends nothing for a task that has a delivery to take, so that task's run stands still if the delivery was lost.
func (w *world) provide() {
	w.sleep(w.between(50, 600))
	if !w.recovering {
		hook := oneOf(w.random, plainHook, plainHook, plainHook, startingHook)
		w.deliver(hook, map[string]string{"pick": oneOf(w.random, picks...), "kind": oneOf(w.random, "x", "y")})
		return
	}
	for _, t := range w.oracle.openTasks((*state.Task).AwaitsWebhook) {
		r, fields := w.oracle.byKey[t.Run], matchesOf(t)
		if !slices.ContainsFunc(w.deliveries, func(d *delivery) bool { return d.matches(r, fields) && d.isThereFor(r) }) {
			w.deliver(plainHook, fields)
		}
	}
}

// deliver repeats itself after an outage, and sometimes without one.
func (w *world) deliver(hook string, fields map[string]string) {
	d := &delivery{id: fmt.Sprintf("delivery%d-", len(w.deliveries)), hook: hook, fields: fields, sent: w.now, takers: map[*run]int{}}
	w.deliveries = append(w.deliveries, d)
	body := object{"id": d.id, deliveryID: d.id}
	for key, value := range fields {
		body[key] = value
	}
	for tries := 0; tries < 3 && !w.over; tries++ {
		err := w.call("take "+d.id, func(ctx context.Context, _ *engine.Engine) error {
			_, err := w.current.node.webhooks.Deliver(ctx, hook, webhook.Delivery{
				Header: http.Header{"X-Token": {"token"}}, Body: func() ([]byte, error) { return encode(body), nil },
			})
			return err
		})
		d.acknowledged = d.acknowledged || err == nil
		if !errors.Is(err, fault.ErrUnavailable) && w.chance(0.8) {
			return
		}
	}
}

func matchesOf(t *state.Task) map[string]string {
	member, _ := jsonv.Member(jsonv.NewDoc(t.Input.Data), "matches")
	matches, _ := jsonv.AsObject(member)
	fields := map[string]string{}
	for _, key := range matches.Keys() {
		fields[key] = jsonv.Text(matches, key)
	}
	return fields
}

func (d *delivery) matches(r *run, fields map[string]string) bool {
	for key, value := range fields {
		if d.fields[key] != value {
			return false
		}
	}
	return d.hook == plainHook || r.Name == hookedWorkflow
}

// isThereFor is true if a run is certain to be able to take the delivery.
func (d *delivery) isThereFor(r *run) bool {
	for taker := range d.takers {
		if taker == r || taker.erased || taker.Removal != state.Present {
			return false
		}
	}
	return d.acknowledged && d.sent > r.StartTime+clockSlack
}

// takesDeliveriesOnce holds that a task ends only with a delivery that matches, and that none of the run's earlier tasks had taken.
func takesDeliveriesOnce(w *world, r *run, change *state.Change) error {
	for _, write := range change.Tasks {
		t := write.After
		if !write.Before.AwaitsWebhook() || t == nil || t.Status != model.TaskCompleted {
			continue
		}
		id := textIn(t.Output.Data, "id")
		at := slices.IndexFunc(w.deliveries, func(d *delivery) bool { return d.id == id })
		if at < 0 {
			continue // someone has updated the task
		}
		d := w.deliveries[at]
		last, taken := d.takers[r]
		switch {
		case !d.matches(r, matchesOf(write.Before)):
			return fmt.Errorf("%s took %s, which does not match", describeTask(t), id)
		case taken && t.N > last:
			return fmt.Errorf("%s took %s, which the run had before that task", describeTask(t), id)
		case id == textIn(r.data(r.Input), deliveryID):
			return fmt.Errorf("%s took %s, which started its run", describeTask(t), id)
		case taken:
			w.tally["shared delivery"]++
		case d.sent+clockSlack < t.StartTime:
			w.tally["early delivery"]++
		}
	}
	// The items also tell of a task that a loop has dropped in the same step.
	for _, item := range change.Items {
		for _, d := range w.deliveries {
			if _, taken := d.takers[r]; item.Kind == state.TakenItems && !taken && strings.HasPrefix(item.ID, d.id) {
				d.takers[r] = change.After.LastTask
			}
		}
	}
	return nil
}

// deliveriesWereHandled holds that at rest no wait is left over, and that each delivery that starts a run has, unless a quota refused it.
func deliveriesWereHandled(w *world, atRest bool) error {
	if !atRest || !w.library.webhooks {
		return nil
	}
	// One that is due, as when a dead node has leased it, deletes itself later.
	if slices.ContainsFunc(w.entriesOf(state.WebhookWaits), func(e *state.Entry) bool { return e.Due == 0 }) {
		return errors.New("a wait for a webhook is left over")
	}
	for _, d := range w.deliveries {
		refused := w.quota != (state.Quota{}) && w.countEntries(state.EventLog, state.Labels{Source: d.id, Status: string(model.EventFailed)}) > 0
		if d.acknowledged && d.hook == startingHook && !w.sentEvents.effects[effect{messageID: d.id}] && !refused {
			return fmt.Errorf("%s started no run", d.id)
		}
	}
	return nil
}
