package kafka

import (
	"context"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// pinStarts gives each partition for which the group has no offset an offset to start at, and commits it at once.
// Otherwise the first records of a quiet partition would be passed over if they came while no node ran.
func (s *session) pinStarts(ctx context.Context, offsets map[int32]kgo.Offset) error {
	if len(offsets) == 0 {
		return nil
	}
	topic, err := s.identify(ctx)
	if err != nil {
		return err
	}
	since, err := s.beginning(ctx, topic)
	if err != nil {
		return err
	}
	for partition, committed := range offsets {
		offset := committed.EpochOffset().Offset
		if offset < 0 {
			if offset, err = s.start(ctx, partition, since); err == nil {
				err = s.pin(ctx, partition, offset)
			}
			offsets[partition] = kgo.NewOffset().At(offset)
		}
		if err == nil {
			err = s.remember(ctx, partition, offset)
		}
		if err != nil {
			return fmt.Errorf("choose the start of partition %d: %w", partition, err)
		}
	}
	return nil
}

// start finds the remembered offset, or the first record since a time, or else the end. The end is read first, so that no record slips between.
func (s *session) start(ctx context.Context, partition int32, since int64) (int64, error) {
	noted, err := s.Notes.Get(ctx, s.offsetKey(partition))
	if err != nil {
		return 0, err
	}
	if noted != "" {
		return strconv.ParseInt(noted, 10, 64)
	}
	const latest = -1
	end, err := s.offsetAt(ctx, partition, latest)
	if err != nil {
		return 0, err
	}
	if first, err := s.offsetAt(ctx, partition, since); err != nil || first >= 0 {
		return min(first, end), err
	}
	return end, nil
}

func (s *session) offsetAt(ctx context.Context, partition int32, timestamp int64) (int64, error) {
	wanted := kmsg.NewListOffsetsRequestTopicPartition()
	wanted.Partition, wanted.Timestamp = partition, timestamp
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: s.topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return 0, err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return 0, kerr.UnknownTopicOrPartition
	}
	found := response.Topics[0].Partitions[0]
	return found.Offset, kerr.ErrorForCode(found.ErrorCode)
}

// pin commits by a request of its own, because the client's commits wait for the callback that calls it.
func (s *session) pin(ctx context.Context, partition int32, offset int64) error {
	commit := kmsg.NewOffsetCommitRequestTopicPartition()
	commit.Partition, commit.Offset = partition, offset
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = s.group
	request.MemberID, request.Generation = s.client.GroupMetadata()
	request.Topics = []kmsg.OffsetCommitRequestTopic{
		{Topic: s.topic, TopicID: s.incarnation.Load().id, Partitions: []kmsg.OffsetCommitRequestTopicPartition{commit}},
	}
	response, err := request.RequestWith(ctx, s.client)
	if err != nil {
		return err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return kerr.UnknownTopicOrPartition
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}
