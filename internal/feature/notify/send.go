package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

const (
	sendsPerDestination = 16
	// maxSending bounds the deliveries in memory, but for as many again whose key has no other at their destination.
	// The others come again when their lease ends.
	maxSending  = 100_000
	sendTimeout = 30 * time.Second
	// claimLife is short, so that a node's death delays a delivery only briefly. A slow attempt renews its claim.
	claimLife   = store.LeaseMillis * time.Millisecond
	maxBackoff  = time.Hour
	giveUpAfter = 24 * time.Hour
	// jitterShare makes a wait up to a fifth longer.
	jitterShare = 5
)

// destinationQueue holds the deliveries for one destination, so that a receiver that is down delays no other.
// Their fairness keys take turns.
type destinationQueue struct {
	slots *fair.Slots
	// queued counts each key's deliveries, those under way too.
	queued map[state.FairKey]int
}

func (n *Notifier) due(ref state.EntryRef) {
	n.mu.Lock()
	fresh := !n.sending[ref.ID] && len(n.sending) < 2*maxSending
	if fresh {
		n.sending[ref.ID] = true
	}
	n.mu.Unlock()
	if !fresh {
		return
	}
	n.host.Background(func(_, life context.Context) {
		d, err := n.table.Load(life, ref)
		if err != nil || !d.Stored() {
			n.release(ref.ID)
			return
		}
		destination := cmp.Or(d.Sink, d.URL)
		if target, err := url.Parse(d.URL); err == nil && target.Host != "" {
			destination = target.Host
		}
		n.sendInTurn(destination, d.Key, ref.ID)
	})
}

func (n *Notifier) sendInTurn(destination string, key state.FairKey, id string) {
	slots, party := n.join(destination, key), fair.Party{Key: int64(key)}
	if slots == nil {
		n.release(id)
		return
	}
	slots.Take(party, func() {
		n.host.Background(func(intake, life context.Context) {
			for intake.Err() == nil && n.attempt(life, id) {
				continue
			}
			n.release(id)
			slots.Release(party)
			n.leave(destination, key)
		})
	})
}

func (n *Notifier) release(id string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.sending, id)
}

// join returns a destination's slots, or nil if there is no memory for another delivery of the key.
func (n *Notifier) join(destination string, key state.FairKey) *fair.Slots {
	n.mu.Lock()
	defer n.mu.Unlock()
	q := n.queues[destination]
	if q == nil {
		q = &destinationQueue{slots: fair.New(sendsPerDestination), queued: map[state.FairKey]int{}}
		n.queues[destination] = q
	}
	if len(n.sending) > maxSending && q.queued[key] > 0 {
		return nil
	}
	q.queued[key]++
	return q.slots
}

func (n *Notifier) leave(destination string, key state.FairKey) {
	n.mu.Lock()
	defer n.mu.Unlock()
	q := n.queues[destination]
	if q.queued[key]--; q.queued[key] == 0 {
		delete(q.queued, key)
	}
	if len(q.queued) == 0 {
		delete(n.queues, destination)
	}
}

// attempt sends a delivery if it is due, and stores the outcome. It reports whether it was changed meanwhile, as by a resend.
// After any other failure of the store, its lease or its claim brings it back.
func (n *Notifier) attempt(ctx context.Context, id string) (changed bool) {
	d, err := n.table.Load(ctx, refOf(id))
	switch {
	case err != nil || !d.Stored():
	case d.State == model.DeliveryPending && d.Next <= n.host.Now():
		err = n.deliver(ctx, d)
	case d.Entry.Due != d.Next: // it was leased early, or is damaged. Any other write would cost the node that has claimed it its outcome.
		err = n.host.CommitEntries(d.write())
	}
	return errors.Is(err, store.ErrEntry)
}

func (n *Notifier) deliver(ctx context.Context, d *delivery) error {
	if err := n.claim(d); err != nil {
		return err
	}
	var messages []*state.Message
	var failure error
	id, sent := d.Entry.ID, *d
	n.holdClaim(ctx, d, func() { messages, failure = n.send(ctx, id, &sent) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	d.conclude(failure, n.host.Now(), n.host.Uint64())
	if n.Attempted != nil {
		n.Attempted(d.State)
	}
	if d.State == model.DeliveryFailed {
		n.host.Logger.Error("a notice was given up", "id", d.Entry.ID, "traceId", d.Trace.TraceID(), "error", d.LastError)
	}
	return n.host.CommitMessages([]state.EntryWrite{d.write()}, messages...)
}

// claim puts the next attempt off while this one is under way. The lease cannot do that: it may have run out in a queue,
// and then several nodes have taken the delivery up. Of those, the entry's version lets one send it.
func (n *Notifier) claim(d *delivery) error {
	if d.isInternal() {
		return nil
	}
	d.Next = n.host.Now() + claimLife.Milliseconds()
	err := n.host.CommitEntries(d.write())
	if err == nil {
		d.Entry.Version++
	}
	return err
}

// holdClaim runs send, and renews the claim until it returns.
func (n *Notifier) holdClaim(ctx context.Context, d *delivery, send func()) {
	done := make(chan struct{}, 1)
	n.host.Go(func() {
		send()
		done <- struct{}{}
	})
	for !n.host.Wait(ctx, done, claimLife/3) {
		if ctx.Err() != nil || errors.Is(n.claim(d), store.ErrEntry) { // storing the outcome will tell the same
			n.host.Wait(context.Background(), done, 0)
			return
		}
	}
}

// isInternal is true of an event for the server's own handlers, which commits with the outcome and so is never repeated.
func (d *delivery) isInternal() bool {
	provider, _ := eventname.Split(d.Sink)
	return d.URL == "" && provider == eventname.Internal
}

// conclude takes in an attempt's outcome. chance spreads the next attempts of deliveries that failed together.
func (d *delivery) conclude(failure error, now int64, chance uint64) {
	d.Attempts++
	if failure == nil {
		d.State, d.LastError, d.Next = model.DeliveryDelivered, "", 0
		return
	}
	d.LastError = fmt.Sprintf("%.500s", failure)
	wait := backoff.Policy{First: time.Second, Longest: maxBackoff}.Delay(d.Failures)
	if refused, ok := errors.AsType[*postError](failure); ok {
		wait = max(wait, min(refused.retryAfter, giveUpAfter))
	}
	d.Next = now + (wait + time.Duration(chance%uint64(wait/jitterShare))).Milliseconds()
	d.Failures++
	if now-d.Since >= giveUpAfter.Milliseconds() || isPermanent(failure) {
		d.State, d.Next = model.DeliveryFailed, 0
	}
}

func isPermanent(failure error) bool {
	return errors.Is(failure, fault.ErrInvalid) || errors.Is(failure, outbound.ErrDenied) || errors.Is(failure, errGone)
}

// send returns an internal delivery as a message to commit.
func (n *Notifier) send(ctx context.Context, id string, d *delivery) ([]*state.Message, error) {
	if d.URL != "" {
		return nil, n.post(ctx, id, d)
	}
	event := &state.Event{Name: d.Sink, ID: cmp.Or(d.MessageID, id), Payload: d.Body, Depth: d.Depth, Trace: d.Trace}
	if runs := d.runs(); runs != nil {
		event.From = runs[0]
	}
	if d.isInternal() {
		return []*state.Message{{Event: event}}, nil
	}
	if d.MessageID != "" { // a run's events share that as their key, and are still different messages
		event.ID = d.MessageID + ":" + id
	}
	err := broker.Publish(ctx, n.senderOf(d).host.Brokers, event, d.MessageID)
	if errors.Is(err, broker.ErrUnrouted) {
		err = engine.Deliver(ctx, n.host.Hooks.Unrouted, event)
	}
	return nil, err
}
