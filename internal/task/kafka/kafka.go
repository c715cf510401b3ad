// Package kafka is the call of KAFKA_PUBLISH tasks.
package kafka

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker/kafka"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const maxClusters = 16

// Call keeps a client for each cluster that tasks have named lately.
type Call struct {
	own   kafka.Config
	rules outbound.Rules

	mu       sync.Mutex
	clusters []*cluster // the one used last is at the end
	closed   bool
}

type cluster struct {
	*kafka.Producer
	key   string
	users int
}

// New returns a Call that uses own's TLS and credentials for own's brokers. Any others must pass the rules.
func New(own kafka.Config, rules outbound.Rules) *Call { return &Call{own: own, rules: rules} }

// Run sends the record that a task's input describes, and waits for its acknowledgement.
func (t *Call) Run(ctx context.Context, request task.Request) task.Result {
	return t.Restricted(func(string) error { return nil }).Run(ctx, request)
}

// Restricted returns a call that shares t's clients, and fails if check refuses the event "kafka:" and the topic.
// That holds for any cluster, since the server's own may be reached under another address too.
func (t *Call) Restricted(check func(event string) error) task.Call { return restricted{t, check} }

type restricted struct {
	call  *Call
	check func(event string) error
}

func (r restricted) Run(ctx context.Context, request task.Request) task.Result {
	switch sent, err := r.call.publish(ctx, request.Input, request.Task.Masked, r.check); {
	case err == nil:
		return task.Result{}
	case outbound.IsShortage(err):
		return task.Result{Requeue: err}
	default:
		return task.Result{Failed: true, InDoubt: sent && !errors.Is(err, fault.ErrInvalid), Reason: err.Error()}
	}
}

func (t *Call) publish(ctx context.Context, input any, masked []string, check func(event string) error) (sent bool, err error) {
	request, err := parseRequest(input)
	if err == nil {
		err = check("kafka:" + request.record.Topic)
	}
	if err != nil {
		return false, err
	}
	if !t.isOwn(request.brokers) {
		for _, address := range request.brokers {
			if err := t.rules.CheckAddress(ctx, address); err != nil {
				return false, fault.Invalid("kafka_request.bootStrapServers: %w", err)
			}
		}
	}
	cluster, err := t.acquire(request.brokers)
	if err != nil {
		return false, err
	}
	defer t.release(cluster)
	ctx, cancel := context.WithTimeout(ctx, request.wait)
	defer cancel()
	return true, cluster.Publish(ctx, withHeaders(request.record, state.TraceIn(ctx), masked))
}

func (t *Call) isOwn(brokers []string) bool {
	return !slices.ContainsFunc(brokers, func(address string) bool { return !slices.Contains(t.own.Brokers, address) })
}

func (t *Call) configFor(brokers []string) kafka.Config {
	if t.isOwn(brokers) {
		return t.own
	}
	return kafka.Config{Brokers: brokers, Compression: t.own.Compression, Dial: t.rules.Dial}
}

func (t *Call) acquire(brokers []string) (*cluster, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, link.ErrClosed
	}
	config := t.configFor(brokers)
	c := &cluster{key: strings.Join(config.Brokers, ",")}
	if i := slices.IndexFunc(t.clusters, func(known *cluster) bool { return known.key == c.key }); i >= 0 {
		c = t.clusters[i]
		t.clusters = slices.Delete(t.clusters, i, i+1)
	} else {
		var err error
		if c.Producer, err = kafka.NewProducer(config); err != nil {
			return nil, err
		}
	}
	c.users++
	t.clusters = append(t.clusters, c)
	return c, nil
}

// release closes the longest idle client if there are too many.
func (t *Call) release(c *cluster) {
	t.mu.Lock()
	c.users--
	i := slices.IndexFunc(t.clusters, func(known *cluster) bool { return known.users == 0 })
	if i < 0 || len(t.clusters) <= maxClusters {
		t.mu.Unlock()
		return
	}
	idle := t.clusters[i]
	t.clusters = slices.Delete(t.clusters, i, i+1)
	t.mu.Unlock()
	idle.Close()
}

// Close ends every client.
func (t *Call) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clusters {
		c.Close()
	}
	t.clusters, t.closed = nil, true
}
