package http

import (
	"bytes"
	"cmp"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// net/http capitalises the names of headers. Some servers accept only their own spelling, and scripts read replies by it.

// spelling maps the canonical name of a header to another.
type spelling map[string]string

// customary is for replies whose spelling cannot be known: HTTP/2 has every name in lower case.
var customary = spelling{
	"Etag": "ETag", "Www-Authenticate": "WWW-Authenticate", "Content-Md5": "Content-MD5", "X-Xss-Protection": "X-XSS-Protection",
	"X-Ratelimit-Limit": "X-RateLimit-Limit", "X-Ratelimit-Remaining": "X-RateLimit-Remaining", "X-Ratelimit-Reset": "X-RateLimit-Reset",
}

// framing lists the headers that the transport writes or acts on, and so must find.
var framing = []string{"Host", "Content-Length", "Transfer-Encoding", "Trailer", "Connection", "Expect", "Upgrade"}

// apply renames the headers of a request that is about to be sent.
func (s spelling) apply(header http.Header) {
	for canonical, name := range s {
		values, sent := header[canonical]
		if !sent || slices.Contains(framing, canonical) {
			continue
		}
		delete(header, canonical)
		if header[name] = values; canonical == "User-Agent" && name != canonical {
			header.Set(canonical, "") // or the transport adds its own
		}
	}
}

// tappedConn shows a tap what is read.
type tappedConn struct {
	net.Conn
	tap atomic.Pointer[tap]
}

func (c *tappedConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if t := c.tap.Load(); t != nil {
		t.see(data[:n])
	}
	return n, err
}

// tap keeps the bytes of a reply until its headers have been parsed.
type tap struct {
	mu     sync.Mutex
	seen   []byte
	closed bool
}

func (t *tap) see(data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed && len(t.seen) < maxHeaderBytes {
		t.seen = append(t.seen, data...)
	}
}

func (t *tap) close() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := t.seen
	t.seen, t.closed = nil, true
	return seen
}

// headers returns them as the server spelt and ordered them.
func (r reply) headers() *jsonv.Object {
	left, headers := maps.Clone(r.Header), jsonv.NewObject()
	if len(r.TransferEncoding) > 0 {
		left["Transfer-Encoding"] = r.TransferEncoding
	}
	if r.Close && bytes.Contains(bytes.ToLower(r.head), []byte("\nconnection:")) { // net/http takes that header away
		left["Connection"] = []string{"close"}
	}
	for line := range bytes.Lines(r.head) {
		name, _, _ := bytes.Cut(line, []byte(":"))
		if canonical := http.CanonicalHeaderKey(string(name)); left[canonical] != nil {
			headers.Set(string(name), asTexts(left[canonical]))
			delete(left, canonical)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		headers.Set(cmp.Or(customary[name], name), asTexts(left[name]))
	}
	return headers
}

// asTexts reads the values that are not UTF-8 as Latin-1, which was once the standard.
func asTexts(values []string) []string {
	texts := slices.Clone(values)
	for i, value := range values {
		if !utf8.ValidString(value) {
			texts[i], _ = charmap.ISO8859_1.NewDecoder().String(value) // every byte is a character
		}
	}
	return texts
}
