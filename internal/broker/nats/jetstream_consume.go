package nats

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

// subscription reads every stream that holds part of a subject.
type subscription struct {
	*JetStream
	broker.Consumer
	subject, group string
	began          time.Time
	log            *slog.Logger

	// readers stops the reader of each stream.
	readers map[string]func()

	mu sync.Mutex
	// failures is by stream, so that one that works does not hide one that does not.
	failures map[string]error
}

// Consume pulls from a durable consumer, which all nodes share, in each stream that holds part of the subject.
func (p *JetStream) Consume(ctx context.Context, destination string, consumer broker.Consumer) error {
	subject, group, err := parse(p.prefix, destination, true)
	if err != nil {
		return err
	}
	s := &subscription{
		JetStream: p, Consumer: consumer, subject: subject, group: group, began: time.Now().Add(-link.Lookback),
		log: p.log.With("event", "jsm:"+destination), readers: map[string]func(){}, failures: map[string]error{},
	}
	defer s.readOnly(ctx, nil)
	interval := link.Lease / 2
	if hasWildcard(subject) {
		interval = time.Second
	}
	return link.Reconnect(ctx, s.log, s.reportFor(""), func() error {
		for {
			streams, err := s.streams(ctx)
			if err != nil {
				return err
			}
			s.reportFor("")(nil)
			s.readOnly(ctx, streams)
			if !backoff.Sleep(ctx, interval) {
				return nil
			}
		}
	})
}

func (s *subscription) reportFor(stream string) func(error) {
	return func(failure error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.failures[stream] = failure
		s.Report(errors.Join(slice.Map(slices.Sorted(maps.Keys(s.failures)), func(name string) error { return s.failures[name] })...))
	}
}

// streams makes one if there is none.
func (s *subscription) streams(ctx context.Context) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	js, err := s.client(ctx)
	if err != nil {
		return nil, err
	}
	listing := js.StreamNames(ctx, jetstream.WithStreamListSubject(s.subject))
	for name := range listing.Name() {
		names = append(names, name)
	}
	if err := listing.Err(); err != nil || len(names) > 0 {
		return names, err
	}
	name, err := s.stream(ctx, js, s.subject)
	return []string{name}, err
}

func (s *subscription) readOnly(ctx context.Context, streams []string) {
	for stream, stop := range s.readers {
		if !slices.Contains(streams, stream) {
			stop()
			delete(s.readers, stream)
			s.reportFor(stream)(nil)
		}
	}
	for _, stream := range streams {
		if s.readers[stream] == nil {
			s.readers[stream] = link.Go(ctx, func(ctx context.Context) { s.read(ctx, stream) })
		}
	}
}

func (s *subscription) read(ctx context.Context, stream string) {
	report := s.reportFor(stream)
	_ = link.Reconnect(ctx, s.log, report, func() error { // no failure here is permanent
		consumer, err := s.durable(ctx, stream)
		if err == nil {
			report(nil)
		}
		for err == nil {
			err = pull(ctx, s.log, consumer, s.Handle)
		}
		return fmt.Errorf("stream %s: %w", stream, err)
	})
}

// durable finds or makes the consumer of one stream.
func (s *subscription) durable(ctx context.Context, name string) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	js, err := s.client(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	start, err := s.start(ctx, stream.CachedInfo())
	if err != nil {
		return nil, err
	}
	config := jetstream.ConsumerConfig{
		Durable: conductorDurable + "_" + nameOf(s.group), FilterSubject: s.subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: link.Lease,
		MaxAckPending: 1, // keeps the order, however many nodes pull
	}
	if name != streamName(s.subject) {
		config.Durable += suffixOf(s.subject)
	}
	if s.Namespace != "" {
		config.Durable += "@" + s.Namespace // a consumer's name cannot hold the dot of Own
	}
	consumer, err := stream.Consumer(ctx, config.Durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = s.create(ctx, stream, config, start)
	}
	if err != nil {
		return nil, err
	}
	_, err = s.Notes.Keep(ctx, readKey(stream.CachedInfo()), "yes")
	return consumer, err
}

func readKey(stream *jetstream.StreamInfo) string {
	return fmt.Sprint("read ", stream.Config.Name, " ", stream.Created.UnixNano())
}

// start is where a new consumer begins. A stream that was made after the event was first consumed is read whole,
// even if no node ran then, unless it has been read before and its consumer was deleted.
func (s *subscription) start(ctx context.Context, stream *jetstream.StreamInfo) (time.Time, error) {
	note, err := s.Notes.Keep(ctx, "since", strconv.FormatInt(s.began.UnixMilli(), 10))
	if err != nil {
		return time.Time{}, err
	}
	millis, err := strconv.ParseInt(note, 10, 64)
	if err != nil {
		return time.Time{}, err
	}
	if read, err := s.Notes.Get(ctx, readKey(stream)); err != nil || read != "" {
		return s.began, err
	}
	return time.UnixMilli(millis), nil
}

func (s *subscription) create(ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig, start time.Time) (jetstream.Consumer, error) {
	info := stream.CachedInfo()
	if info.Config.Retention == jetstream.WorkQueuePolicy { // it holds only what is still to be done, and allows no other start
		return stream.CreateConsumer(ctx, config)
	}
	config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &start
	if s.Namespace != "" { // only the default namespace takes over from Conductor
		return stream.CreateConsumer(ctx, config)
	}
	switch old, err := stream.PushConsumer(ctx, conductorDurable); {
	case errors.Is(err, jetstream.ErrConsumerNotFound), errors.Is(err, jetstream.ErrNotPushConsumer):
	case err != nil:
		return nil, err
	case !hasWildcard(config.FilterSubject) || info.Config.Name == streamName(config.FilterSubject): // otherwise it is another event's
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartSequencePolicy, nil
		config.OptStartSeq = resumeAt(old.CachedInfo())
	}
	return stream.CreateConsumer(ctx, config)
}
