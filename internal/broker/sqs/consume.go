package sqs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

// The most that one receive may ask for.
const (
	batchSize = 10
	longPoll  = 20 * time.Second
)

// Consume receives batches, which it keeps hidden from other nodes for as long as it works on them.
func (p *Provider) Consume(ctx context.Context, destination string, consumer broker.Consumer) error {
	log := p.log.With("event", "sqs:"+destination)
	return link.Reconnect(ctx, log, consumer.Report, func() error {
		defer p.urls.Drop(destination) // the queue may have been deleted
		q, err := p.open(ctx, destination)
		for wait := time.Second; err == nil; wait = longPoll { // the first answer soon tells that all is well
			var batch []types.Message
			if batch, err = q.receive(ctx, wait); err == nil {
				consumer.Report(nil)
				err = q.work(ctx, log, batch, consumer.Handle)
			}
		}
		return err
	})
}

func (q queue) receive(ctx context.Context, wait time.Duration) ([]types.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, wait+link.Timeout)
	defer cancel()
	received, err := q.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &q.url, MaxNumberOfMessages: batchSize, WaitTimeSeconds: int32(wait.Seconds()),
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{receiveCount},
		VisibilityTimeout:           int32(link.Lease.Seconds()), MessageAttributeNames: append([]string{link.IDHeader, link.DepthHeader, link.MaskedHeader}, link.TraceHeaders...),
	}, q.inRegion)
	if err != nil {
		return nil, err
	}
	return received.Messages, nil
}

func (q queue) work(ctx context.Context, log *slog.Logger, batch []types.Message, handle broker.Handler) error {
	stop := link.Renew(ctx, func(ctx context.Context) { q.hide(ctx, batch, link.Lease) })
	var done, left []types.Message
	for _, message := range batch {
		err := link.Deliver(ctx, log, handle, inbound(message))
		if err == nil || errors.Is(err, broker.ErrRejected) && !q.awaitsRedrive(ctx, message) {
			done = append(done, message)
		} else {
			left = append(left, message)
		}
	}
	stop()
	ctx, cancel := link.AckContext(ctx)
	defer cancel()
	defer q.hide(ctx, left, 0)
	return q.delete(ctx, done)
}

func inbound(received types.Message) broker.Message {
	attribute := func(name string) string { return aws.ToString(received.MessageAttributes[name].StringValue) }
	return link.Inbound(cmp.Or(attribute(link.IDHeader), aws.ToString(received.MessageId)), []byte(aws.ToString(received.Body)), attribute)
}

// hide sets the visibility timeout. If that fails, a message comes again at another moment, with the same id.
func (q queue) hide(ctx context.Context, messages []types.Message, d time.Duration) {
	if len(messages) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, link.Lease/4)
	defer cancel()
	input := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.url}
	for i, message := range messages {
		input.Entries = append(input.Entries, types.ChangeMessageVisibilityBatchRequestEntry{
			// The SDK leaves out a timeout of 0.
			Id: new(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle, VisibilityTimeout: max(int32(d.Seconds()), 1),
		})
	}
	_, _ = q.ChangeMessageVisibilityBatch(ctx, input, q.inRegion)
}

func (q queue) delete(ctx context.Context, messages []types.Message) error {
	if len(messages) == 0 {
		return nil
	}
	input := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
	for i, message := range messages {
		input.Entries = append(input.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle})
	}
	deleted, err := q.DeleteMessageBatch(ctx, input, q.inRegion)
	if err == nil && len(deleted.Failed) > 0 {
		return fmt.Errorf("delete a handled message: %s: %s", aws.ToString(deleted.Failed[0].Code), aws.ToString(deleted.Failed[0].Message))
	}
	return err
}
