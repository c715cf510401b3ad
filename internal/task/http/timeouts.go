package http

import (
	"context"
	"fmt"
	"io"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
)

const (
	// transferAllowance ends a reply that trickles for ever. It adds to the task's two timeouts.
	transferAllowance = 10 * time.Minute
	// longUploadBytes is the size from which sending a body counts as progress.
	// A smaller one is left alone so that it shares a packet with the headers.
	longUploadBytes = 32 << 10
)

// progress cancels an exchange that makes none. The read timeout bounds a
// silence, not the whole reply.
type progress struct {
	connecting, reading, total countdown
	abort                      context.CancelCauseFunc
	// connected is true once a request may have gone out.
	connected atomic.Bool
}

// countdown is a timeout that can be started again and again. A length of 0 is off.
type countdown struct {
	length time.Duration
	timer  *time.Timer
}

func (c countdown) restart() {
	if c.length > 0 {
		c.timer.Reset(c.length)
	}
}

func watchProgress(ctx context.Context, connectTimeout, readTimeout time.Duration) (context.Context, *progress) {
	ctx, cancel := context.WithCancelCause(ctx)
	expiring := func(length time.Duration, format string) countdown {
		timer := time.AfterFunc(maxTimeout, func() { cancel(fmt.Errorf(format, length.Milliseconds())) })
		timer.Stop()
		return countdown{length, timer}
	}
	p := &progress{
		connecting: expiring(connectTimeout, "connect timed out after %d ms (connectionTimeOut)"),
		reading:    expiring(readTimeout, "read timed out after %d ms (readTimeOut)"),
		total:      expiring(connectTimeout+readTimeout+transferAllowance, "timed out: the exchange took more than %d ms"),
		abort:      cancel,
	}
	p.total.restart()
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) {
			p.reading.timer.Stop()
			p.connecting.restart()
		},
		GotConn: func(httptrace.GotConnInfo) {
			p.connected.Store(true)
			p.connecting.timer.Stop()
			p.reading.restart()
		},
		GotFirstResponseByte: p.reading.restart,
	}), p
}

// suspend stops the countdowns, for a wait that is no silence of the server's.
func (p *progress) suspend() {
	p.connecting.timer.Stop()
	p.reading.timer.Stop()
	p.total.timer.Stop()
}

func (p *progress) pause(ctx context.Context, length time.Duration) error {
	p.suspend()
	defer p.total.restart()
	backoff.Sleep(ctx, length)
	return context.Cause(ctx)
}

func (p *progress) stop() {
	p.suspend()
	p.abort(nil)
}

// reader counts each read of body as progress.
func (p *progress) reader(body io.ReadCloser) io.ReadCloser { return watchedBody{body, p.reading} }

type watchedBody struct {
	io.ReadCloser
	silence countdown
}

func (b watchedBody) Read(data []byte) (int, error) {
	b.silence.restart()
	return b.ReadCloser.Read(data)
}
