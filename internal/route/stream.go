package route

import (
	"io"
	"net/http"
)

// Bytes is an Option of a route whose handler calls Input.Stream.
type Bytes int

// A body of bytes is not held to --max-body, so its handler must bound it.
const (
	TakesBytes Bytes = iota
	ReturnsBytes
)

func (b Bytes) apply(r *Route) {
	if b == TakesBytes {
		r.Body.Bytes = true
	} else {
		r.Reply.Bytes = true
	}
}

// Stream is a request's body and its reply, for a transfer of any length. The client's time starts anew with each read and write.
// A handler that has begun the reply and returns an error breaks the connection off.
type Stream interface {
	io.Reader
	http.ResponseWriter
}
