package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Producer sends records to one cluster. It is safe for concurrent use.
type Producer struct {
	*kgo.Client
	lastError *lastError
	alone     sync.RWMutex
}

// NewProducer returns a producer that has not connected yet.
func NewProducer(config Config) (*Producer, error) {
	p := &Producer{lastError: new(lastError)}
	var err error
	p.Client, err = config.client(kgo.ProducerLinger(0), kgo.ProducerBatchCompression(config.Compression),
		kgo.AllowIdempotentProduceCancellation(), kgo.WithLogger(p.lastError))
	return p, err
}

// IsClosed is false because the client reconnects by itself.
func (*Producer) IsClosed() bool { return false }

// Publish waits until the record is acknowledged. A fault.ErrInvalid is permanent.
func (p *Producer) Publish(ctx context.Context, record kgo.Record) error {
	if err := CheckTopic(record.Topic); err != nil {
		return err
	}
	p.alone.RLock()
	err := p.send(ctx, record)
	p.alone.RUnlock()
	if errors.Is(err, kerr.UnknownTopicID) { // the topic was made again, and the client holds on to the old one
		p.alone.Lock()
		p.PurgeTopicsFromClient(record.Topic)
		err = p.send(ctx, record)
		p.alone.Unlock()
	}
	if refused(err) {
		// A refusal falls on a whole batch. Only a record that is refused alone is at fault.
		p.alone.Lock()
		err = p.send(ctx, record)
		p.alone.Unlock()
	}
	switch {
	case err == nil:
		return nil
	case refused(err):
		return fault.Invalid("Kafka refuses the record of %d bytes for %s: %w", len(record.Value), record.Topic, err)
	case ctx.Err() != nil:
		err = cmp.Or(p.lastError.recent(), err)
	}
	return fmt.Errorf("publish to Kafka topic %s: %w", record.Topic, err)
}

// send returns when ctx ends, though the client may notice that only later.
func (p *Producer) send(ctx context.Context, record kgo.Record) error {
	done := make(chan error, 1)
	p.Produce(ctx, &record, func(_ *kgo.Record, err error) { done <- err })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func refused(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) ||
		errors.Is(err, kerr.InvalidRecord) || errors.Is(err, kerr.InvalidTopicException)
}
