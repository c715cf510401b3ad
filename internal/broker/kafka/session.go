package kafka

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// incarnation is a topic from its making to its deletion. Another of the same name repeats its offsets.
type incarnation struct {
	cluster string
	// id is all zeros before Kafka 2.8.
	id [16]byte
	// idSuffix ends the ids of its records. It is empty for the first that the event was read from.
	idSuffix string
}

// session is one client's time in the group. It reads one incarnation, which is known once partitions have been assigned.
type session struct {
	consumer
	client      *kgo.Client
	incarnation atomic.Pointer[incarnation]
}

// identify fails with kerr.UnknownTopicID if the topic has been made again during the session.
func (s *session) identify(ctx context.Context) (*incarnation, error) {
	lookup := kmsg.NewPtrMetadataRequest()
	lookup.Topics = []kmsg.MetadataRequestTopic{{Topic: &s.topic}}
	metadata, err := lookup.RequestWith(ctx, s.client)
	if err != nil || len(metadata.Topics) == 0 {
		return nil, cmp.Or(err, error(kerr.UnknownTopicOrPartition))
	}
	if err := kerr.ErrorForCode(metadata.Topics[0].ErrorCode); err != nil {
		return nil, err
	}
	found := incarnation{cluster: *cmp.Or(metadata.ClusterID, new("")), id: metadata.Topics[0].TopicID}
	first, err := s.Notes.Keep(ctx, "topic", fmt.Sprintf("%x", found.id))
	if err != nil {
		return nil, err
	}
	// A cluster that is upgraded gives its topics ids, and they are still the same topics.
	if first == fmt.Sprintf("%x", [16]byte{}) && found.id != [16]byte{} {
		first = fmt.Sprintf("%x", found.id)
		if err := s.Notes.Set(ctx, "topic", first); err != nil {
			return nil, err
		}
	}
	if first != fmt.Sprintf("%x", found.id) {
		found.idSuffix = fmt.Sprintf("-%x", found.id[:8])
	}
	s.incarnation.CompareAndSwap(nil, &found)
	if *s.incarnation.Load() != found {
		return nil, kerr.UnknownTopicID
	}
	return &found, nil
}

func (s *session) offsetKey(partition int32) string {
	topic := s.incarnation.Load()
	return fmt.Sprintf("place %s %x %d %s", topic.cluster, topic.id, partition, s.group)
}

// remember keeps a partition's next offset in the store too, since Kafka forgets the offsets of a group that is away or idle.
func (s *session) remember(ctx context.Context, partition int32, offset int64) error {
	return s.Notes.Set(ctx, s.offsetKey(partition), strconv.FormatInt(offset, 10))
}

// beginning is the time from which the group wants the topic's records: when it first read it, or 0 once it has been made again.
func (s *session) beginning(ctx context.Context, topic *incarnation) (millis int64, err error) {
	note, err := s.Notes.Keep(ctx, "since "+topic.cluster+" "+s.group, fmt.Sprint(s.since.UnixMilli(), " #", topic.idSuffix))
	if err != nil {
		return 0, err
	}
	var suffix string
	if _, err := fmt.Sscan(note, &millis, &suffix); err != nil || suffix != "#"+topic.idSuffix {
		return 0, err
	}
	return millis, nil
}
