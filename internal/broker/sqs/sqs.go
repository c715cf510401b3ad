// Package sqs is the provider for Amazon SQS.
package sqs

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const (
	maxMessageBytes = 1 << 20
	maxKnownQueues  = 1024
)

var (
	queueName = regexp.MustCompile(`^([\w-]{1,80}|[\w-]{1,75}\.fifo)$`)
	queueURL  = regexp.MustCompile(`^https?://[^/@\s]+(/\S+)?/[\w.-]{1,80}$`)
	awsRegion = regexp.MustCompile(`^https://sqs\.([a-z0-9-]+)\.amazonaws\.com(\.cn)?/`)
)

// Config says how to reach SQS. Credentials come from where the AWS SDK looks for them.
type Config struct {
	Region   string
	Endpoint string
	TLS      *tls.Config
}

// Provider sends every request to the configured endpoint or to AWS, never to the host in a queue's URL.
type Provider struct {
	config Config
	log    *slog.Logger
	client *link.Shared[*client]

	urls *cache.Cache[string, string] // by name, each counted as 1
}

// New returns a provider that has not looked for credentials yet.
func New(config Config, log *slog.Logger) *Provider {
	return &Provider{config: config, log: log, client: link.Share(config.newClient), urls: cache.New[string, string](maxKnownQueues)}
}

type client struct {
	*sqs.Client
	transport *http.Transport
}

func (c Config) newClient(ctx context.Context) (*client, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(c.Region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	builder, ok := settings.HTTPClient.(*awshttp.BuildableClient) // set if there is an AWS_CA_BUNDLE
	if !ok {
		builder = awshttp.NewBuildableClient()
	}
	transport := builder.GetTransport()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	if c.TLS != nil {
		transport.TLSClientConfig = c.TLS.Clone()
	}
	return &client{transport: transport, Client: sqs.NewFromConfig(settings, func(options *sqs.Options) {
		options.HTTPClient, options.Retryer = &http.Client{Transport: transport}, aws.NopRetryer{}
		if c.Endpoint != "" {
			options.BaseEndpoint = &c.Endpoint
		}
	})}, nil
}

func (*client) IsClosed() bool { return false }
func (c *client) Close()       { c.transport.CloseIdleConnections() }

// Close ends the idle connections.
func (p *Provider) Close() { p.client.Close() }

type queue struct {
	*client
	url string
}

// inRegion directs a request to the region that the queue's URL names.
func (q queue) inRegion(options *sqs.Options) {
	if match := awsRegion.FindStringSubmatch(q.url); match != nil && options.BaseEndpoint == nil {
		options.Region = match[1]
	}
}

// open finds a queue by its URL or exact name. One given by name is made if it is missing.
func (p *Provider) open(ctx context.Context, destination string) (queue, error) {
	isURL := queueURL.MatchString(destination)
	if !isURL && !queueName.MatchString(destination) {
		return queue{}, fault.Invalid("%.200q is neither a queue's URL nor a name of up to 80 letters, digits, '_' and '-'", destination)
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	client, err := p.client.Get(ctx)
	if err != nil || isURL {
		return queue{client, destination}, err
	}
	url, known := p.urls.Get(destination)
	if !known {
		if url, err = client.findOrCreate(ctx, destination); err != nil {
			return queue{}, fmt.Errorf("find or make SQS queue %s: %w", destination, err)
		}
		p.urls.Put(destination, url, 1)
	}
	return queue{client, url}, nil
}

func (c *client) findOrCreate(ctx context.Context, name string) (string, error) {
	found, err := c.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &name})
	if err == nil {
		return aws.ToString(found.QueueUrl), nil
	}
	if _, missing := errors.AsType[*types.QueueDoesNotExist](err); !missing {
		return "", err
	}
	input := &sqs.CreateQueueInput{QueueName: &name}
	if isFIFO(name) {
		input.Attributes = map[string]string{string(types.QueueAttributeNameFifoQueue): "true"}
	}
	made, err := c.CreateQueue(ctx, input)
	if err != nil {
		return "", err
	}
	return aws.ToString(made.QueueUrl), nil
}

func isFIFO(destination string) bool { return strings.HasSuffix(destination, ".fifo") }

// Publish returns once SQS has stored the message.
func (p *Provider) Publish(ctx context.Context, destination string, message broker.Message) error {
	if len(message.Body) > maxMessageBytes {
		return fault.Invalid("the message of %d bytes for %.200s is past SQS's limit of %d", len(message.Body), destination, maxMessageBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	q, err := p.open(ctx, destination)
	if err != nil {
		return err
	}
	input := &sqs.SendMessageInput{QueueUrl: &q.url, MessageBody: new(string(message.Body)), MessageAttributes: map[string]types.MessageAttributeValue{
		link.DepthHeader: {DataType: new("Number"), StringValue: new(strconv.Itoa(message.Depth))},
	}}
	if message.ID != "" {
		input.MessageAttributes[link.IDHeader] = types.MessageAttributeValue{DataType: new("String"), StringValue: &message.ID}
	}
	for name, value := range link.Headers(message) {
		input.MessageAttributes[name] = types.MessageAttributeValue{DataType: new("String"), StringValue: &value}
	}
	if isFIFO(destination) {
		input.MessageGroupId = new("attacca")
		input.MessageDeduplicationId = new(fmt.Sprintf("%x", sha256.Sum256(append([]byte(message.ID), message.Body...))))
	}
	if _, err = q.SendMessage(ctx, input, q.inRegion); err == nil {
		return nil
	}
	if _, missing := errors.AsType[*types.QueueDoesNotExist](err); missing && q.url == destination {
		return fault.Invalid("there is no SQS queue at %s", destination)
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		switch refusal.ErrorCode() {
		case "InvalidParameterValue", "InvalidMessageContents", "InvalidAddress":
			return fault.Invalid("SQS refuses the message for %s: %s", destination, refusal.ErrorMessage())
		}
		p.urls.Drop(destination) // the queue may have been deleted
	}
	return fmt.Errorf("publish to SQS queue %s: %w", destination, err)
}
