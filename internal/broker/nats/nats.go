// Package nats has the providers of the NATS family: nats, jsm (JetStream) and nats_stream (NATS Streaming).
package nats

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const (
	// defaultGroup makes nodes share the messages of a destination that names no queue group.
	defaultGroup = "attacca"
	// maxDestinationBytes keeps well within a protocol line, an overlong one of which ends the connection.
	maxDestinationBytes = 255
)

// Config says how to reach a server.
type Config struct {
	URL         string // one or more, with commas
	Credentials string // the path of a .creds file
	TLS         *tls.Config
}

func (c Config) connect(log *slog.Logger, options ...nats.Option) (*nats.Conn, error) {
	options = append(options, nats.Name("attacca"), nats.Timeout(link.Timeout/2), nats.FlusherTimeout(link.Timeout),
		nats.PingInterval(link.Lease/2),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }))
	if c.TLS != nil {
		options = append(options, nats.Secure(c.TLS))
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	return nats.Connect(c.URL, options...)
}

// conn reconnects by itself, and renews its subscriptions before it publishes again.
type conn struct {
	*nats.Conn
	outage atomic.Pointer[error]
}

func (c Config) share(log *slog.Logger) *link.Shared[*conn] {
	return link.Share(func(context.Context) (_ *conn, err error) {
		nc := new(conn)
		note := func(_ *nats.Conn, err error) {
			if err != nil && nc.outage.Swap(&err) == nil {
				log.Warn("cannot reach NATS; will keep trying", "error", err)
			}
		}
		forget := func(*nats.Conn) { nc.outage.Store(nil) }
		nc.Conn, err = c.connect(log, nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
			nats.ReconnectBufSize(-1), nats.CustomReconnectDelay(link.Retries.Jittered),
			nats.DisconnectErrHandler(note), nats.ReconnectErrHandler(note), nats.ConnectHandler(forget), nats.ReconnectHandler(forget))
		return nc, err
	})
}

// connected returns the connection if it is up at this moment.
func connected(ctx context.Context, shared *link.Shared[*conn]) (*conn, error) {
	nc, err := shared.Get(ctx)
	if err == nil && !nc.IsConnected() {
		err = cmp.Or(nc.LastError(), nats.ErrNoServers)
		if outage := nc.outage.Load(); outage != nil && nc.LastError() == nil {
			err = *outage
		}
	}
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	return nc, nil
}

// parse reads subject[:queueGroup], and puts a prefix before the subject.
func parse(prefix, destination string, wildcards bool) (subject, group string, err error) {
	if len(destination) > maxDestinationBytes {
		return "", "", fault.Invalid("a NATS destination has at most %d bytes, but this has %d", maxDestinationBytes, len(destination))
	}
	subject, group, _ = strings.Cut(destination, ":")
	if subject == "" || strings.ContainsFunc(prefix+destination, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return "", "", fault.Invalid("%q is not subject[:queueGroup], without spaces", destination)
	}
	subject = prefix + subject
	tokens := strings.Split(subject, ".")
	for i, token := range tokens {
		if token == "" || token == ">" && i < len(tokens)-1 {
			return "", "", fault.Invalid("%q is not a NATS subject: a part is empty, or follows >", subject)
		}
		if !wildcards && (token == "*" || token == ">") {
			return "", "", fault.Invalid("the subject %q cannot have a wildcard here", subject)
		}
	}
	return subject, cmp.Or(group, defaultGroup), nil
}

func hasWildcard(subject string) bool {
	return slices.ContainsFunc(strings.Split(subject, "."), func(token string) bool { return token == "*" || token == ">" })
}

// suffixOf keeps apart the names of what is made for different subjects.
func suffixOf(subject string) string {
	return fmt.Sprintf("_%08X", crc32.ChecksumIEEE([]byte(subject)))
}

func outbound(subject string, message broker.Message) *nats.Msg {
	header := nats.Header{link.IDHeader: {message.ID}, link.DepthHeader: {strconv.Itoa(message.Depth)}}
	if message.ID != "" { // a stream then stores it once, though it is sent again
		header.Set(nats.MsgIdHdr, message.ID)
	}
	for name, value := range link.Headers(message) {
		header.Set(name, value)
	}
	return &nats.Msg{Subject: subject, Data: message.Body, Header: header}
}

func inbound(id string, header nats.Header, body []byte) broker.Message {
	return link.Inbound(cmp.Or(header.Get(link.IDHeader), id), body, header.Get)
}

// storedID names a stored message. The time tells it from one in a stream that was deleted and made again.
func storedID(sequence uint64, stored time.Time) string {
	return fmt.Sprintf("%d-%d", sequence, stored.UnixNano())
}

func publishError(subject string, message broker.Message, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, nats.ErrMaxPayload) {
		return fault.Invalid("NATS refuses the message of %d bytes for %s: %w", len(message.Body), subject, err)
	}
	return fmt.Errorf("publish to NATS subject %s: %w", subject, err)
}

// Core is the nats provider. The server stores nothing, so a message arrives at most once.
type Core struct {
	conn *link.Shared[*conn]
	log  *slog.Logger
}

// NewCore returns a provider that has not connected yet.
func NewCore(config Config, log *slog.Logger) *Core { return &Core{config.share(log), log} }

// Publish returns once the server has read the message.
func (p *Core) Publish(ctx context.Context, destination string, message broker.Message) error {
	subject, _, err := parse("", destination, false)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	nc, err := connected(ctx, p.conn)
	if err != nil {
		return err
	}
	before := nc.LastError()
	if err = nc.PublishMsg(outbound(subject, message)); err == nil {
		err = nc.FlushWithContext(ctx)
	}
	// The server reports a forbidden subject apart from the message, but before it answers the flush.
	if after := nc.LastError(); err == nil && !errors.Is(after, before) && errors.Is(after, nats.ErrPermissionViolation) &&
		strings.Contains(after.Error(), "Publish to "+strconv.Quote(subject)) {
		err = after
	}
	return publishError(subject, message, err)
}

// Consume subscribes as a member of the queue group.
func (p *Core) Consume(ctx context.Context, destination string, consumer broker.Consumer) error {
	subject, group, err := parse("", destination, true)
	if err != nil {
		return err
	}
	group = consumer.Own(group)
	if hasWildcard(subject) { // NATS gives a message to one member of a group, whichever subject each has subscribed to
		group += suffixOf(subject)
	}
	log := p.log.With("event", "nats:"+destination)
	return link.Reconnect(ctx, log, consumer.Report, func() error {
		nc, err := p.conn.Get(ctx)
		if err != nil {
			return err
		}
		subscription, err := nc.QueueSubscribeSync(subject, group)
		if err != nil {
			return err
		}
		defer subscription.Unsubscribe() //nolint:errcheck // it fails only if the connection is gone
		consumer.Report(nil)
		defer link.Renew(ctx, func(ctx context.Context) { // the connection renews the subscription by itself
			_, err := connected(ctx, p.conn)
			consumer.Report(err)
		})()
		for {
			switch received, err := subscription.NextMsgWithContext(ctx); {
			case err == nil:
				_ = link.Deliver(ctx, log, consumer.Handle, inbound(uuid.NewString(), received.Header, received.Data))
			case !errors.Is(err, nats.ErrSlowConsumer): // which the connection logs; what was kept is still to be read
				return err
			}
		}
	})
}

// Close ends the connection.
func (p *Core) Close() { p.conn.Close() }
