// Package bucket keeps the contents of files in an S3 bucket.
//
// It needs a handful of requests, so it signs them with the AWS SDK's signer and leaves out the SDK's large S3 client.
package bucket

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/encoding/httpbinding"
	"github.com/aws/smithy-go/logging"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Settings name a bucket, as server.Config describes. Credentials come from where the AWS SDK looks for them.
type Settings struct {
	Bucket   string `name:"files-bucket" env:"ATTACCA_FILES_BUCKET" placeholder:"s3://NAME/PREFIX" shown:"" help:"The bucket that a server keeps new files in, in place of its data folder or database."`
	Endpoint string `name:"files-endpoint" env:"ATTACCA_FILES_ENDPOINT" placeholder:"URL" help:"The address of an S3 server other than AWS."`
	Region   string `name:"files-region" env:"ATTACCA_FILES_REGION" placeholder:"NAME" help:"The bucket's region. By default AWS_REGION, or us-east-1."`
}

const (
	tries = 3
	// replyTimeout bounds a request whose reply is read whole, and otherwise the wait for its first byte.
	replyTimeout  = 5 * time.Minute
	maxReplyBytes = 4 << 20
)

var (
	address = regexp.MustCompile(`^s3://([a-z0-9][a-z0-9._-]{1,254})((?:/[\w-][\w.-]*)*)/?$`)
	retries = backoff.Policy{First: 200 * time.Millisecond, Longest: time.Second}
)

// Bucket is safe for concurrent use.
type Bucket struct {
	name, prefix string
	// endpoint is nil for AWS.
	endpoint *url.URL
	client   func() (*client, error)
}

type client struct {
	http        *http.Client
	signer      *v4.Signer
	credentials aws.CredentialsProvider
	region      string
}

// New returns a bucket that has not looked for credentials yet, or nil if the settings name none.
func New(s Settings) (*Bucket, error) {
	if s == (Settings{}) {
		return nil, nil
	}
	parts := address.FindStringSubmatch(s.Bucket)
	if parts == nil {
		return nil, errors.New("--files-bucket must be s3://NAME or s3://NAME/PREFIX, with only letters, digits and . _ - between the slashes")
	}
	b := &Bucket{name: parts[1], prefix: strings.TrimPrefix(parts[2]+"/", "/"), client: sync.OnceValues(s.newClient)}
	if s.Endpoint != "" {
		endpoint, err := url.Parse(strings.TrimRight(s.Endpoint, "/"))
		if err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
			return nil, errors.New("--files-endpoint must be an http or https URL without a password")
		}
		b.endpoint = endpoint
	}
	return b, nil
}

func (s Settings) newClient() (*client, error) {
	found, err := config.LoadDefaultConfig(context.Background(), config.WithRegion(s.Region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("read the AWS settings: %w", err)
	}
	builder, ok := found.HTTPClient.(*awshttp.BuildableClient) // set if there is an AWS_CA_BUNDLE
	if !ok {
		builder = awshttp.NewBuildableClient()
	}
	transport := builder.GetTransport()
	transport.ResponseHeaderTimeout, transport.DisableCompression = replyTimeout, true
	return &client{
		http:        &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		signer:      v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = true }),
		credentials: found.Credentials, region: cmp.Or(found.Region, "us-east-1"),
	}, nil
}

// request is about an object or, without a key, about the bucket.
type request struct {
	method, key string
	query       url.Values
	header      http.Header
	body        []byte
}

func (b *Bucket) locate(r request, region string) string {
	host := "s3." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		host += ".cn"
	}
	root := "https://" + b.name + "." + host
	switch {
	case b.endpoint != nil:
		root = b.endpoint.String() + "/" + b.name
	case strings.Contains(b.name, "."): // no certificate covers such a host
		root = "https://" + host + "/" + b.name
	}
	return root + "/" + httpbinding.EscapePath(r.key, false) + "?" + r.query.Encode()
}

// refusal is an error that the S3 server has answered with.
type refusal struct {
	XMLName       xml.Name `xml:"Error"`
	Code, Message string
	status        int
}

func (e *refusal) Error() string {
	return fmt.Sprintf("it answered %d %.100s: %.300s", e.status, e.Code, e.Message)
}

func refusedWith(err error, code string) bool {
	refused, is := errors.AsType[*refusal](err)
	return is && refused.Code == code
}

// send returns a successful reply. Every failure is the operator's to mend, so to a client the server is unavailable.
func (b *Bucket) send(ctx context.Context, r request) (*http.Response, error) {
	for try := 0; ; try++ {
		reply, err := b.sendOnce(ctx, r)
		if err == nil {
			return reply, nil
		}
		refused, answered := errors.AsType[*refusal](err)
		if answered && refused.status < http.StatusInternalServerError || try+1 == tries || !backoff.Sleep(ctx, retries.Delay(try)) {
			return nil, b.unavailable(err)
		}
	}
}

func (b *Bucket) unavailable(err error) error {
	return fault.Unavailable("the bucket %s cannot be used: %w", b.name, err)
}

func (b *Bucket) sendOnce(ctx context.Context, r request) (*http.Response, error) {
	c, err := b.client()
	if err != nil {
		return nil, err
	}
	credentials, err := c.credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	signed, err := http.NewRequestWithContext(ctx, r.method, b.locate(r, c.region), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.header != nil {
		signed.Header = r.header.Clone()
	}
	sum := sha256.Sum256(r.body)
	hash := hex.EncodeToString(sum[:])
	signed.Header.Set("X-Amz-Content-Sha256", hash) // which the server checks the body against
	if err := c.signer.SignHTTP(ctx, credentials, signed, hash, "s3", c.region, time.Now()); err != nil {
		return nil, err
	}
	reply, err := c.http.Do(signed)
	if err != nil || reply.StatusCode < http.StatusMultipleChoices {
		return reply, err
	}
	defer reply.Body.Close()
	refused := &refusal{status: reply.StatusCode}
	_ = xml.NewDecoder(io.LimitReader(reply.Body, maxReplyBytes)).Decode(refused) // the status may be all there is
	return nil, refused
}

// call reads a reply whole, and decodes it unless into is nil.
func (b *Bucket) call(ctx context.Context, r request, into any) (http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	reply, err := b.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if refused := (&refusal{status: reply.StatusCode}); err == nil && xml.Unmarshal(body, refused) == nil {
		err = refused // completing an upload can fail after its 200 has been sent
	}
	if err == nil && into != nil {
		err = xml.Unmarshal(body, into)
	}
	if err != nil {
		return nil, b.unavailable(err)
	}
	return reply.Header, nil
}
