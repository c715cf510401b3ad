package postgres

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// mishap is what a proxy does to the next round trip that commits.
type mishap int32

const (
	noMishap mishap = iota
	loseRequest
	loseReply
	// delayRequest cuts the client off, and delivers its COMMIT once the test says so.
	delayRequest
	delayRequestAndGoDown
)

// proxy stands between a store and the test's database.
type proxy struct {
	url  string
	next atomic.Int32
	down atomic.Bool
	// A delayed request goes on when deliver receives, and delivered receives once the server has dealt with it.
	deliver, delivered chan struct{}
	// requests counts the round trips that touch the table of runs or commit.
	requests atomic.Int32
}

func newProxy(t *testing.T, database string) *proxy {
	address, err := url.Parse(database)
	must(t, err)
	config, err := parse(database)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	p := &proxy{url: address.String(), deliver: make(chan struct{}), delivered: make(chan struct{}, 1)}
	var group sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		group.Wait()
	})
	group.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			group.Go(func() {
				defer client.Close()
				network, address := pgconn.NetworkAddress(config.ConnConfig.Host, config.ConnConfig.Port)
				if server, err := net.Dial(network, address); err == nil {
					defer server.Close()
					p.relay(t, client, server)
				}
			})
		}
	})
	return p
}

func (p *proxy) relay(t *testing.T, client, server net.Conn) {
	answered := make(chan struct{})
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
		close(answered)
	}()
	buffer := make([]byte, 1<<20)
	for {
		n, err := client.Read(buffer)
		if err != nil || p.down.Load() || cancels(buffer[:n]) {
			return
		}
		request, trouble := buffer[:n], noMishap
		if commits(request) || bytes.Contains(request, []byte("FROM runs")) {
			p.requests.Add(1)
		}
		if commits(request) {
			trouble = mishap(p.next.Swap(0))
		}
		if trouble == delayRequestAndGoDown {
			p.down.Store(true)
			trouble = delayRequest
		}
		if trouble != noMishap {
			client.Close()
		}
		switch trouble {
		case loseRequest:
			return
		case delayRequest:
			select {
			case <-p.deliver:
			case <-t.Context().Done():
			}
		}
		if _, err = server.Write(request); err != nil {
			return
		}
		if trouble != noMishap {
			<-answered
		}
		if trouble == delayRequest {
			p.delivered <- struct{}{}
		}
	}
}

// cancels recognises the request that a client sends when it is cut off. Let through, it could abort the COMMIT that a mishap delivers.
func cancels(request []byte) bool {
	return len(request) > 4 && new(pgproto3.CancelRequest).Decode(request[4:]) == nil
}

// commits reports whether a request binds the statement COMMIT, which the store must have sent unprepared.
func commits(request []byte) bool {
	_, after, found := bytes.Cut(request, []byte("\x00COMMIT\x00\x00\x00"))
	return found && bytes.HasPrefix(after, []byte("B"))
}
