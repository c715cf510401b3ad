package http

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// wireCase is a line of testdata/cases.jsonl. Conductor 3.32 gives the same requests and outcome, unless Differs says how it does not.
// @1 and @2 are two servers, and @u is the first with a user and a password. Each character of a reply or a request is one byte.
type wireCase struct {
	Name, Differs string
	Input         json.RawMessage
	// Replies are given in turn.
	Replies []string
	// Requests leave out the headers that every request has.
	Requests []string
	Response json.RawMessage
	Failure  string
}

func TestCasesOnTheWire(t *testing.T) {
	lines, err := os.ReadFile("testdata/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(lines) {
		var c wireCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			w, runner := newWire(t, c.Replies), New(Options{})
			defer runner.Close()
			result := runner.Run(t.Context(), requestOf(jsonv.NewDoc([]byte(w.origins.Replace(string(c.Input))))))
			if got := w.received(); !slices.Equal(got, c.Requests) {
				t.Errorf("sent %q\nwant %q", got, c.Requests)
			}
			if result.Reason != c.Failure || !result.Failed && string(result.Output) != `{"response":`+string(c.Response)+`}` {
				t.Errorf("got %s %s\nwant %s %s", result.Output, result.Reason, c.Response, c.Failure)
			}
		})
	}
}

// wire is two servers that read and write bytes, which net/http would tidy.
type wire struct {
	origins *strings.Replacer
	replies []string

	mu       sync.Mutex
	requests []string
}

func newWire(t *testing.T, replies []string) *wire {
	var listeners [2]net.Listener
	for i := range listeners {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		listeners[i] = listener
	}
	one, two := listeners[0].Addr().String(), listeners[1].Addr().String()
	w := &wire{origins: strings.NewReplacer("@1", "http://"+one, "@2", "http://"+two, "@u", "http://ann:p%40ss@"+one), replies: replies}
	for i, listener := range listeners {
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				go w.serve(conn, i+1)
			}
		}()
	}
	return w
}

var usualHeader = regexp.MustCompile(`^(Host: 127\..*|Content-Length: .*|User-Agent: attacca|Accept-Encoding: gzip, deflate|(Accept|Content-Type): application/json)$`)

func (w *wire) serve(conn net.Conn, server int) {
	defer conn.Close()
	for reader := bufio.NewReader(charmap.ISO8859_1.NewDecoder().Reader(conn)); ; {
		request, err := readRequest(reader)
		if err != nil {
			return
		}
		w.mu.Lock()
		reply := w.replies[min(len(w.requests), len(w.replies)-1)]
		w.requests = append(w.requests, fmt.Sprintf("@%d %s", server, request))
		w.mu.Unlock()
		_, _ = io.WriteString(charmap.ISO8859_1.NewEncoder().Writer(conn), w.origins.Replace(reply))
		if strings.Contains(reply, "Connection: close") {
			return
		}
	}
}

func readRequest(reader *bufio.Reader) (string, error) {
	var lines []string
	var body []rune
	for {
		line, err := reader.ReadString('\n')
		if err != nil {
			return "", err
		}
		if line = strings.TrimSuffix(line, "\r\n"); line == "" {
			break
		}
		if length, err := strconv.Atoi(strings.TrimPrefix(line, "Content-Length: ")); err == nil {
			body = make([]rune, length)
		}
		if !usualHeader.MatchString(line) {
			lines = append(lines, strings.TrimSuffix(line, " HTTP/1.1"))
		}
	}
	slices.Sort(lines[1:])
	for i := range body {
		body[i], _, _ = reader.ReadRune() // a body that ends early fails the comparison
	}
	if len(body) > 0 {
		lines = append(lines, "", string(body))
	}
	return strings.Join(lines, "\n"), nil
}

func (w *wire) received() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.requests
}
