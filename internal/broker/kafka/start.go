package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// pinStarts gives each partition that the group has never read a place to start, and commits it at once.
// Otherwise the first records of a quiet partition would be passed over if they came while no node ran.
func (c consumer) pinStarts(ctx context.Context, client *kgo.Client, offsets map[int32]kgo.Offset) error {
	for partition, committed := range offsets {
		if committed.EpochOffset().Offset >= 0 {
			continue
		}
		offset, err := c.start(ctx, client, partition)
		if err == nil {
			err = c.pin(ctx, client, partition, offset)
		}
		if err != nil {
			return fmt.Errorf("choose the start of partition %d: %w", partition, err)
		}
		offsets[partition] = kgo.NewOffset().At(offset)
	}
	return nil
}

// start finds the first record since consuming began, or else the end. The end is read first, so that no record slips between.
func (c consumer) start(ctx context.Context, client *kgo.Client, partition int32) (int64, error) {
	const latest = -1
	end, err := c.offsetAt(ctx, client, partition, latest)
	if err != nil {
		return 0, err
	}
	if first, err := c.offsetAt(ctx, client, partition, c.since.UnixMilli()); err != nil || first >= 0 {
		return min(first, end), err
	}
	return end, nil
}

func (c consumer) offsetAt(ctx context.Context, client *kgo.Client, partition int32, timestamp int64) (int64, error) {
	wanted := kmsg.NewListOffsetsRequestTopicPartition()
	wanted.Partition, wanted.Timestamp = partition, timestamp
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: c.topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, client)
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
func (c consumer) pin(ctx context.Context, client *kgo.Client, partition int32, offset int64) error {
	lookup := kmsg.NewPtrMetadataRequest()
	lookup.Topics = []kmsg.MetadataRequestTopic{{Topic: &c.topic}}
	metadata, err := client.RequestCachedMetadata(ctx, lookup, 0) // newer brokers know a topic only by its id
	if err != nil || len(metadata.Topics) == 0 {
		return cmp.Or(err, error(kerr.UnknownTopicOrPartition))
	}
	place := kmsg.NewOffsetCommitRequestTopicPartition()
	place.Partition, place.Offset = partition, offset
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = c.config.Group
	request.MemberID, request.Generation = client.GroupMetadata()
	request.Topics = []kmsg.OffsetCommitRequestTopic{
		{Topic: c.topic, TopicID: metadata.Topics[0].TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{place}},
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return kerr.UnknownTopicOrPartition
	}
	return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
}
