package mcp

import (
	"bufio"
	"errors"
	"io"
	"mime"
	"net/http"

	"github.com/attacca-engine/attacca/internal/task/spool"
)

// body hands the SDK a message only once all of it has arrived, and there is memory for it.
type body struct {
	io.Closer
	source *bufio.Reader
	// isStream is true for events. A server may wait for the answer to one before it sends the next.
	isStream bool
	link     *link
	left     int64
	ready    []byte
}

func newBody(response *http.Response, l *link) *body {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return &body{Closer: response.Body, source: bufio.NewReader(response.Body), isStream: mediaType == "text/event-stream", link: l, left: maxReplyBytes}
}

func (b *body) Read(data []byte) (n int, err error) {
	if len(b.ready) == 0 {
		if b.ready, err = b.next(); err != nil {
			return 0, err
		}
	}
	n = copy(data, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}

func (b *body) next() ([]byte, error) {
	var source io.Reader = b.source
	if b.isStream {
		source = &event{source: b.source}
	}
	message, err := b.link.share.Read(source, b.left)
	switch {
	case errors.Is(err, spool.ErrTooLarge):
		b.link.edit(func() { b.link.failure = errTooLarge })
		return nil, errTooLarge
	case err != nil:
		return nil, err
	case len(message) == 0:
		return nil, io.EOF
	}
	b.left -= int64(len(message))
	return message, nil
}

// event reads a stream up to its next empty line.
type event struct {
	source         *bufio.Reader
	midLine, ended bool
}

func (e *event) Read(data []byte) (n int, err error) {
	for ; n < len(data) && !e.ended; n++ {
		if data[n], err = e.source.ReadByte(); err != nil {
			return n, err
		}
		if data[n] == '\n' {
			e.ended, e.midLine = !e.midLine, false
		} else if data[n] != '\r' {
			e.midLine = true
		}
	}
	if e.ended {
		return n, io.EOF
	}
	return n, nil
}
