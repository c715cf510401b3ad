package engine

import (
	"context"
	"errors"
	"math"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
)

// No transaction spans two stores. So a message for another namespace is applied there first, and its row is consumed
// afterwards, together with any answer. It may therefore be applied more than once, which must do no harm.

// cross has another namespace's engine apply a message, and then delivers that one's answer in its place.
func (o *outbox) cross(id state.MessageID, message *state.Message, cascades groups) {
	cascades.add()
	queued := o.enqueue(senderKey{run: id.From}, 0, func() {
		defer cascades.done()
		o.crossNow(id, message, cascades)
	})
	if !queued {
		cascades.done()
		o.end(id, nil)
	}
}

func (o *outbox) crossNow(id state.MessageID, message *state.Message, cascades groups) {
	arriveFrom(o.namespace, message)
	var answer *state.Message
	receiver, err := o.neighbour(o.life, message.Namespace)
	switch {
	case err == nil:
		answer, err = receiver.receive(id, message, cascades)
		if err != nil && receiver.life.Err() != nil {
			err = ErrStopped
		}
	case errors.Is(err, fault.ErrNotFound):
		answer, err = answerForNobody(message), nil
	case fault.IsRefusal(err) && message.Launch != nil:
		answer, err = refusalOf(message.Launch, err), nil
	}
	if err != nil {
		o.end(id, err)
		return
	}
	if answer != nil {
		arriveFrom(message.Namespace, answer)
	}
	o.deliver(id, answer, cascades)
}

// arriveFrom readies a message for its receiver. Its text becomes a reason there, which a task may read, so it must name no secret.
func arriveFrom(namespace string, message *state.Message) {
	message.SentBy(namespace)
	if order := message.Order; order != nil {
		order.Reason = expr.DisarmText(order.Reason)
	}
	if report := message.Report; report != nil {
		report.Refusal = expr.DisarmText(report.Refusal)
	}
}

// answerForNobody answers a message for a namespace that does not exist, or for a run that does not.
func answerForNobody(message *state.Message) *state.Message {
	switch {
	case message.Launch != nil:
		return refusalOf(message.Launch, notShared(message.Namespace, message.Launch.Workflow(), message.Launch.Sender))
	case message.Report != nil:
		return decider.StopOrphan(message.Report)
	case message.Order != nil && message.Order.Ask:
		return decider.LossReport(message.Order, message.Namespace)
	case message.Order != nil && message.Order.NeedsAnswer():
		return decider.OrderRefusal(message.Order)
	}
	return nil
}

func refusalOf(launch *state.Launch, cause error) *state.Message {
	return &state.Message{Report: &state.Report{To: launch.From, LaunchID: launch.ID, Refusal: cause.Error()}}
}

// receive applies another namespace's message, whose row there has the id. It returns the answer, if there is one.
func (e *Engine) receive(id state.MessageID, message *state.Message, cascades groups) (answer *state.Message, err error) {
	switch {
	case e.life.Err() != nil:
		return nil, ErrStopped
	case message.Launch != nil:
		return e.receiveLaunch(id, message.Launch)
	case message.Report != nil:
		to := message.Report.To
		err = e.mailboxes.submit(to.Run, &job{command: &decider.ApplyReport{Report: message.Report}, task: to.N, internal: true, cascades: cascades})
	case message.Order != nil && message.Order.Ask:
		err = e.receiveAsk(e.life, message.Order)
	case message.Order != nil:
		err = e.receiveOrder(e.life, message.Order, cascades)
	default:
		err = errUnknownMessage
	}
	if errors.Is(err, errNoRun) {
		return answerForNobody(message), nil
	}
	return nil, err
}

// receiveOrder takes a child whose workflow is no longer shared for gone, if it is to be retried.
// Its parent then asks for a new one, and is told why not.
func (e *Engine) receiveOrder(ctx context.Context, order *state.Order, cascades groups) error {
	if order.Retry {
		child, err := e.mailboxes.storedHeader(order.To)
		if err != nil {
			return err
		}
		view, err := e.catalog.Fresh(ctx)
		if err == nil && order.Stamp > child.Stamp {
			err = e.checkShared(ctx, view, child.Name, order.Sender)
		}
		if errors.Is(err, fault.ErrInvalid) {
			return errNoRun
		} else if err != nil {
			return err
		}
	}
	return e.mailboxes.submit(order.To, &job{command: &decider.ApplyOrder{Order: order}, internal: true, cascades: cascades})
}

// receiveAsk fails with errNoRun if the child is gone and has nothing left to tell. One that has ended reports again.
func (e *Engine) receiveAsk(ctx context.Context, ask *state.Order) error {
	child, err := e.mailboxes.storedHeader(ask.To)
	present := err == nil && child.ID == ask.ToID && child.Removal == state.Present
	switch {
	case err != nil && !errors.Is(err, errNoRun):
		return err
	case present && !child.Status.Terminal():
		return nil
	}
	unsent, err := e.store.Messages(ctx, ask.To, math.MaxInt64)
	switch {
	case err != nil || len(unsent) > 0:
		return err
	case !present:
		return errNoRun
	}
	return e.mailboxes.submit(ask.To, &job{command: decider.Remind{}, internal: true})
}
