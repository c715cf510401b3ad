package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/outbound"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	sendsPerLane = 16
	// maxInHand bounds the deliveries in memory. The others come again when their lease ends.
	maxInHand   = 100_000
	sendTimeout = 7 * time.Second
	// claimMargin is how much longer than its attempt a claim lasts, for the two commits around that.
	claimMargin = time.Second
	maxBackoff  = time.Hour
	giveUpAfter = 24 * time.Hour
)

// lane is the line for one destination, so that a receiver that is down delays no other.
type lane struct {
	waiting []string
	active  int
}

func (n *Notifier) due(ref state.EntryRef) {
	n.mu.Lock()
	fresh := !n.sending[ref.ID] && len(n.sending) < maxInHand
	if fresh {
		n.sending[ref.ID] = true
	}
	n.mu.Unlock()
	if !fresh {
		return
	}
	n.engine.Errand(func(intake, life context.Context) {
		_, d, err := n.load(life, ref.ID)
		if err != nil {
			n.putDown(ref.ID)
			return
		}
		destination := d.Sink
		if target, err := url.Parse(d.URL); err == nil && d.URL != "" {
			destination = target.Host
		}
		for id := n.join(destination, ref.ID); id != ""; id = n.next(destination) {
			for intake.Err() == nil && n.attempt(life, id) {
				continue
			}
			n.putDown(id)
		}
	})
}

func (n *Notifier) putDown(id string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.sending, id)
}

// join returns the id if the caller may send it now, and otherwise leaves it to those who are sending.
func (n *Notifier) join(destination, id string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	l := n.lanes[destination]
	if l == nil {
		l = new(lane)
		n.lanes[destination] = l
	}
	if l.active == sendsPerLane {
		l.waiting = append(l.waiting, id)
		return ""
	}
	l.active++
	return id
}

func (n *Notifier) next(destination string) (id string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	l := n.lanes[destination]
	if len(l.waiting) > 0 {
		id, l.waiting = l.waiting[0], l.waiting[1:]
	} else if l.active--; l.active == 0 {
		delete(n.lanes, destination)
	}
	return id
}

// attempt sends a delivery if it is due, and stores the outcome. It reports whether it was changed meanwhile, as by a resend.
// After any other failure of the store, its lease or its claim brings it back.
func (n *Notifier) attempt(ctx context.Context, id string) (changed bool) {
	entry, d, err := n.load(ctx, id)
	switch {
	case err != nil || d.State != model.DeliveryPending:
	case d.Next <= n.engine.Runtime.Now():
		err = n.deliver(ctx, *entry, d)
	case entry.Due != d.Next: // it was leased early. Any other write would cost the node that has claimed it its outcome.
		err = n.engine.Record([]state.EntryWrite{d.write(*entry)})
	}
	return errors.Is(err, store.ErrEntry)
}

func (n *Notifier) deliver(ctx context.Context, entry state.Entry, d *delivery) error {
	if err := n.claim(&entry, d); err != nil {
		return err
	}
	messages, failure := n.send(ctx, entry.ID, d)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	d.conclude(failure, n.engine.Runtime.Now())
	if n.Attempted != nil {
		n.Attempted(d.State)
	}
	if d.State == model.DeliveryFailed {
		n.engine.Logger.Error("a notice was given up", "id", entry.ID, "traceId", d.Trace.TraceID(), "error", d.LastError)
	}
	return n.engine.Record([]state.EntryWrite{d.write(entry)}, messages...)
}

// claim puts the next attempt off until this one must have ended. The lease cannot do that: it may have run out in a lane,
// and then several nodes have the delivery in hand. Of those, the entry's version lets one send it.
func (n *Notifier) claim(entry *state.Entry, d *delivery) error {
	if d.isInternal() {
		return nil
	}
	longest := sendTimeout
	if d.URL == "" {
		longest = link.Timeout
	}
	d.Next = n.engine.Runtime.Now() + (longest + claimMargin).Milliseconds()
	err := n.engine.Record([]state.EntryWrite{d.write(*entry)})
	entry.Version++
	return err
}

// isInternal is true of an event for the server's own handlers, which commits with the outcome and so is never repeated.
func (d *delivery) isInternal() bool {
	provider, _ := broker.Split(d.Sink)
	return d.URL == "" && provider == broker.Internal
}

func (d *delivery) conclude(failure error, now int64) {
	d.Attempts++
	if failure == nil {
		d.State, d.LastError, d.Next = model.DeliveryDelivered, "", 0
		return
	}
	d.LastError = fmt.Sprintf("%.500s", failure)
	d.Next = now + min(time.Second<<min(d.Failures, 20), maxBackoff).Milliseconds()
	d.Failures++
	if now-d.Since >= giveUpAfter.Milliseconds() || errors.Is(failure, fault.ErrInvalid) || errors.Is(failure, outbound.ErrDenied) {
		d.State, d.Next = model.DeliveryFailed, 0
	}
}

// send returns an internal delivery as a message to commit.
func (n *Notifier) send(ctx context.Context, id string, d *delivery) ([]*state.Message, error) {
	if d.URL != "" {
		return nil, n.post(ctx, id, d)
	}
	event := &state.Event{Name: d.Sink, ID: cmp.Or(d.MessageID, id), Payload: d.Body, Depth: d.Depth, Trace: d.Trace}
	if d.isInternal() {
		return []*state.Message{{Event: event}}, nil
	}
	return nil, n.engine.Publish(event)
}

func (n *Notifier) post(ctx context.Context, id string, d *delivery) error {
	now := time.UnixMilli(n.engine.Runtime.Now())
	signature, err := n.sign(ctx, id, now, d.Body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, d.URL, bytes.NewReader(d.Body))
	if err != nil {
		return fault.Invalid("the URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range d.Trace.Headers {
		request.Header.Set(name, value)
	}
	for name, value := range d.Headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
	request.Header.Set("Webhook-Signature", signature)
	response, err := n.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // the URL may hold a token
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d: %.200s", response.StatusCode, reply)
	}
	return nil
}
