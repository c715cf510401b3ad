package sqs

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/attacca-engine/attacca/internal/broker/link"
)

const (
	receiveCount = types.MessageSystemAttributeNameApproximateReceiveCount
	// blindReceives is how often a rejected message is left to come again if the queue's policy cannot be read.
	blindReceives = 20
)

// awaitsRedrive reports whether a rejected message must stay, for SQS to move it once it has been received often enough.
// In a queue without dead letters it would come again until it expired.
func (q queue) awaitsRedrive(ctx context.Context, message types.Message) bool {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	const policy = types.QueueAttributeNameRedrivePolicy
	found, err := q.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &q.url, AttributeNames: []types.QueueAttributeName{policy}}, q.inRegion)
	if err != nil {
		receives, _ := strconv.Atoi(message.Attributes[string(receiveCount)])
		return receives <= blindReceives
	}
	return found.Attributes[string(policy)] != ""
}
