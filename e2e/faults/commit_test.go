package faults

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestConnectionsCutDuringCommitLoseNothing(t *testing.T) {
	t.Parallel()
	relay := startRelay(t, emptyDatabase(t))
	c := startCluster(t, relay.url)
	for round := range 30 * *rounds {
		c.AwaitResults(1 + c.random.IntN(30))
		relay.cutNextCommit(cut(round % int(cuts)))
	}
	c.awaitMoment()
	c.Finish()
}

// cut is a moment at which a node loses its connection.
type cut int

const (
	// The server never sees the COMMIT.
	beforeCommit cut = iota
	// The server commits, and its reply is lost.
	afterCommit
	// The COMMIT arrives when the node is already asking what became of it.
	commitDelayed
	cuts
)

// relay stands between nodes and PostgreSQL, and reads just enough of the protocol to know a writer's COMMIT.
type relay struct {
	t      *testing.T
	url    string
	orders chan cut
}

func startRelay(t *testing.T, db string) *relay {
	config, err := pgx.ParseConfig(db)
	check(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(),
		Path: config.Database, RawQuery: "sslmode=disable",
	}
	r := &relay{t: t, url: through.String(), orders: make(chan cut)}
	var serving sync.WaitGroup
	serving.Go(func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			serving.Go(func() {
				defer node.Close()
				if server, err := net.Dial(network, address); err == nil {
					defer server.Close()
					_ = r.serve(node, server) // either side may hang up
				}
			})
		}
	})
	t.Cleanup(func() {
		check(t, listener.Close())
		serving.Wait()
	})
	return r
}

// cutNextCommit returns once a connection has taken the order.
func (r *relay) cutNextCommit(moment cut) {
	r.t.Helper()
	select {
	case r.orders <- moment:
	case <-time.After(harness.Patience):
		r.t.Fatal("no COMMIT came by")
	}
}

func (r *relay) serve(node, server net.Conn) error {
	var muted atomic.Bool
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer node.Close()
		buffer := make([]byte, 32<<10)
		for size, err := server.Read(buffer); err == nil && !muted.Load(); size, err = server.Read(buffer) {
			_, _ = node.Write(buffer[:size]) // the other direction notices a node that is gone
		}
	}()
	from := &frontend{Reader: bufio.NewReader(node), statements: map[string]string{}}
	request, err := from.message(0)
	for commits := false; err == nil; request, commits, err = from.request() {
		if commits {
			select {
			case moment := <-r.orders:
				muted.Store(true)
				return sever(moment, node, server, request, answered)
			default:
			}
		}
		if _, err := server.Write(request); err != nil {
			return err
		}
	}
	return err
}

func sever(moment cut, node, server net.Conn, commit []byte, answered <-chan struct{}) (err error) {
	switch moment {
	case beforeCommit:
		return nil
	case commitDelayed:
		err = node.Close()
		time.Sleep(200 * time.Millisecond)
	case afterCommit:
	}
	_, failure := server.Write(commit)
	<-answered
	return errors.Join(err, failure)
}

// frontend reads what a client sends.
type frontend struct {
	*bufio.Reader
	// statements holds the SQL of each prepared statement, by name.
	statements map[string]string
	writing    bool
}

// message reads one whose length follows typeBytes; the first of a connection has no type.
func (f *frontend) message(typeBytes int) ([]byte, error) {
	head, err := f.Peek(typeBytes + 4)
	if err != nil {
		return nil, err
	}
	message := make([]byte, typeBytes+int(binary.BigEndian.Uint32(head[typeBytes:])))
	_, err = io.ReadFull(f, message)
	return message, err
}

// request reads messages up to one after which the client waits.
func (f *frontend) request() (request []byte, commits bool, err error) {
	for {
		message, err := f.message(1)
		if err != nil {
			return nil, false, err
		}
		request = append(request, message...)
		switch fields := strings.SplitN(string(message[5:]), "\x00", 3); message[0] {
		case 'P': // Parse: name, SQL
			f.statements[fields[0]] = fields[1]
		case 'B': // Bind: portal, statement
			sql := f.statements[fields[1]]
			if strings.HasPrefix(sql, "BEGIN") {
				f.writing = !strings.Contains(sql, "READ ONLY")
			}
			commits = commits || f.writing && sql == "COMMIT"
		case 'D', 'E', 'C': // Describe, Execute, Close
		default:
			return request, commits, nil
		}
	}
}
