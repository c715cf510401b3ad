package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// A rebalance waits for the batch in hand, so a batch is bounded in records and in time.
const (
	batchRecords = 500
	batchTime    = 2 * time.Second
)

type consumer struct {
	*Provider
	broker.Consumer
	topic string
	group string
	since time.Time
	log   *slog.Logger
}

// Consume joins the group. It handles partitions side by side, and each one's records in order.
func (p *Provider) Consume(ctx context.Context, topic string, subscriber broker.Consumer) error {
	if err := CheckTopic(topic); err != nil {
		return err
	}
	c := consumer{p, subscriber, topic, subscriber.Own(p.config.Group), time.Now().Add(-link.Lookback), p.log.With("event", "kafka:"+topic)}
	return link.Reconnect(ctx, c.log, c.Report, func() error { return (&session{consumer: c}).run(ctx) })
}

// run ends early if the topic is made again, since a client never reads the new one.
func (s *session) run(ctx context.Context) error {
	clientCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	made := make(chan struct{})
	pinStarts := func(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
		<-made
		return offsets, s.pinStarts(ctx, offsets[s.topic])
	}
	lately := &lastError{log: s.log}
	client, err := s.config.client(kgo.WithContext(clientCtx), kgo.WithLogger(lately),
		kgo.ConsumerGroup(s.group), kgo.ConsumeTopics(s.topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.SessionTimeout(link.Lease), kgo.HeartbeatInterval(time.Second),
		kgo.FetchMaxWait(time.Second), kgo.AdjustFetchOffsetsFn(pinStarts))
	s.client = client
	close(made)
	if err != nil {
		return err
	}
	defer func() {
		defer time.AfterFunc(link.Timeout/4, abandon).Stop() // a broker that is down cannot be told
		client.CloseAllowingRebalance()
	}()
	s.Report(nil)
	defer link.Renew(ctx, func(context.Context) { s.Report(lately.recent()) })()
	for failures := 0; ctx.Err() == nil; {
		fetches := client.PollRecords(ctx, batchRecords)
		err := s.batch(ctx, fetches)
		fetches.EachError(func(_ string, _ int32, failure error) { err = errors.Join(err, failure) })
		client.AllowRebalance()
		if err == nil || ctx.Err() != nil {
			failures = 0
			lately.forget()
			continue
		}
		if errors.Is(err, kerr.UnknownTopicID) {
			return fmt.Errorf("the topic was deleted: %w", kerr.UnknownTopicID)
		}
		lately.note(err)
		backoff.Sleep(ctx, link.Retries.Jittered(failures))
		failures++
	}
	return nil
}

// batch handles what it can, commits that, and winds each partition back to the first record left over.
func (s *session) batch(ctx context.Context, fetches kgo.Fetches) error {
	partitions := map[int32][]*kgo.Record{}
	fetches.EachRecord(func(r *kgo.Record) { partitions[r.Partition] = append(partitions[r.Partition], r) })
	var (
		mu       sync.Mutex
		working  sync.WaitGroup
		handled  []*kgo.Record
		failure  error
		left     = map[int32]kgo.EpochOffset{}
		deadline = time.Now().Add(batchTime)
	)
	for partition, records := range partitions {
		working.Go(func() {
			count, err := s.inOrder(ctx, records, deadline)
			if count > 0 {
				ctx, cancel := link.AckContext(ctx)
				defer cancel()
				err = errors.Join(err, s.remember(ctx, partition, records[count-1].Offset+1))
			}
			mu.Lock()
			defer mu.Unlock()
			handled, failure = append(handled, records[:count]...), errors.Join(failure, err)
			if count < len(records) {
				left[partition] = kgo.EpochOffset{Epoch: records[count].LeaderEpoch, Offset: records[count].Offset}
			}
		})
	}
	working.Wait()
	if len(handled) > 0 {
		ctx, cancel := link.AckContext(ctx)
		defer cancel()
		failure = errors.Join(failure, s.client.CommitRecords(ctx, handled...))
	}
	if len(left) > 0 {
		s.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{s.topic: left})
	}
	return failure
}

// inOrder returns how many of one partition's records it dealt with.
func (s *session) inOrder(ctx context.Context, records []*kgo.Record, deadline time.Time) (int, error) {
	for i, record := range records {
		if i > 0 && time.Now().After(deadline) || ctx.Err() != nil {
			return i, ctx.Err()
		}
		message := envelope(record, s.incarnation.Load().idSuffix)
		err := s.Handle(ctx, message)
		if errors.Is(err, broker.ErrRejected) {
			err = s.deadLetter(ctx, message)
		}
		if err != nil {
			return i, fmt.Errorf("message %s: %w", message.ID, err)
		}
	}
	return len(records), nil
}

// deadLetter copies a message to the dead-letter topic. One that cannot go there must not stop its partition.
func (c consumer) deadLetter(ctx context.Context, message broker.Message) error {
	if c.topic == c.config.DeadLetters || c.MayPublish != nil && !c.MayPublish(c.config.DeadLetters) {
		return nil
	}
	err := c.produce(ctx, recordOf(c.config.DeadLetters, message))
	if errors.Is(err, fault.ErrInvalid) || errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.TopicAuthorizationFailed) {
		c.log.Warn("a rejected message is only in the event log", "messageId", message.ID, "error", err)
		return nil
	}
	return err
}

// envelope wraps a record as {key, headers, payload}.
func envelope(record *kgo.Record, idSuffix string) broker.Message {
	message := broker.Message{ID: fmt.Sprintf("%d-%d%s", record.Partition, record.Offset, idSuffix)}
	headers := jsonv.NewObject()
	for _, header := range record.Headers {
		switch value := string(header.Value); header.Key {
		case link.DepthHeader:
			message.Depth = link.Depth(value)
		case link.MaskedHeader:
			message.Masked = link.Masked(value)
		case link.IDHeader:
			// Stream processors copy headers to the records that they derive, which are other messages.
			if id, ours := strings.CutPrefix(value, record.Topic+":"); ours && id != "" && strings.HasPrefix(id+":", string(record.Key)+":") {
				message.ID = id
			}
		default:
			headers.Set(header.Key, value)
		}
	}
	message.Trace = link.Trace(func(name string) string { return jsonv.Text(headers, name) })
	var payload any
	if record.Value != nil {
		payload = string(record.Value)
		if value, err := jsonv.Decode(record.Value); err == nil {
			payload = value
		}
	}
	message.Body = jsonv.Encode(jsonv.NewObject("key", string(record.Key), "headers", headers, "payload", payload))
	return message
}
