// Package amqp has the amqp_queue and amqp_exchange providers, for RabbitMQ.
package amqp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/internal/broker/link"
)

// Config says how to reach a broker.
type Config struct {
	// URLs are those of its hosts.
	URLs []string
	TLS  *tls.Config
}

// Check reports a URL that the client cannot read, without repeating it: it may hold a password.
func (c Config) Check() error {
	for _, url := range c.URLs {
		switch uri, err := amqp.ParseURI(url); {
		case err != nil:
			return errors.New("expected amqp[s]://user:password@host:port/vhost")
		case c.TLS != nil && uri.Scheme != "amqps":
			return errors.New("TLS files are set, so the URL must start with amqps://")
		}
	}
	return nil
}

// Provider treats every destination as a queue, or every one as an exchange.
type Provider struct {
	config    Config
	exchanges bool
	log       *slog.Logger
	publisher *link.Shared[*publisher]
	// unbound maps each consumer that has yet to bind its queue to its exchange's name.
	unbound sync.Map
	// host counts the failures to connect, and so points at the URL to try first.
	host atomic.Int64
}

// NewQueues returns the amqp_queue provider, which has not connected yet.
func NewQueues(config Config, log *slog.Logger) *Provider {
	p := &Provider{config: config, log: log}
	p.publisher = link.Share(p.newPublisher)
	return p
}

// NewExchanges returns the amqp_exchange provider, which has not connected yet.
func NewExchanges(config Config, log *slog.Logger) *Provider {
	p := NewQueues(config, log)
	p.exchanges = true
	return p
}

// Close ends the connection that publishes.
func (p *Provider) Close() { p.publisher.Close() }

// conn keeps its socket, because closing that is the only way to interrupt the client's calls.
type conn struct {
	*amqp.Connection
	socket net.Conn
}

// dial tries each host once, from the one that last worked.
func (p *Provider) dial(ctx context.Context) (*conn, error) {
	var failures []error
	first, hosts := p.host.Load(), int64(len(p.config.URLs))
	for host := first; host < first+hosts; host++ {
		made, err := p.config.dial(ctx, p.config.URLs[host%hosts])
		if err == nil {
			return made, nil
		}
		p.host.CompareAndSwap(host, host+1)
		failures = append(failures, err)
		if ctx.Err() != nil {
			break
		}
	}
	return nil, errors.Join(failures...)
}

func (c Config) dial(ctx context.Context, url string) (_ *conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	made, stop := new(conn), func() bool { return false }
	made.Connection, err = amqp.DialConfig(url, amqp.Config{
		TLSClientConfig: c.TLS.Clone(), Heartbeat: link.Lease / 2, Properties: amqp.Table{"connection_name": "attacca"},
		Dial: func(network, address string) (_ net.Conn, err error) {
			if made.socket, err = new(net.Dialer).DialContext(ctx, network, address); err == nil {
				stop = context.AfterFunc(ctx, made.cut)
			}
			return made.socket, err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("connect to the AMQP broker: %w", err)
	}
	stop()
	return made, nil
}

func (c *conn) cut() { _ = c.socket.Close() }

func (c *conn) Close() {
	defer time.AfterFunc(link.Timeout/4, c.cut).Stop()
	_ = c.Connection.Close()
}

// onChannel makes a call on a channel of its own, since any refusal closes the channel.
func (c *conn) onChannel(call func(*amqp.Channel) error) error {
	channel, err := c.Channel()
	if err != nil {
		return err
	}
	defer channel.Close()
	return call(channel)
}
