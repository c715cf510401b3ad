package main

import (
	"bytes"
	"cmp"
	"io"
	"net"
	"net/url"
	"time"
)

// farRoundTrip is about that between two zones of a cloud.
const farRoundTrip = 2 * time.Millisecond

// distance returns a database's URL through a loopback proxy that adds farRoundTrip to each round trip.
func distance(database string) (string, io.Closer, error) {
	address, err := url.Parse(database)
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	target := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "5432"))
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, target)
		}
	}()
	address.Host = listener.Addr().String()
	return address.String(), listener, nil
}

// relay puts the whole delay on the replies, which takes one timer for a round trip.
func relay(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // either side may hang up
	}()
	copyLate(client, server, farRoundTrip)
}

// copyLate delivers all that it reads a delay later. It reads on meanwhile, so the delays do not add up.
func copyLate(to io.Writer, from io.Reader, delay time.Duration) {
	type packet struct {
		read time.Time
		data []byte
	}
	underWay := make(chan packet, 1000)
	go func() {
		defer close(underWay)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			underWay <- packet{time.Now(), bytes.Clone(buffer[:n])}
		}
	}()
	for p := range underWay {
		time.Sleep(delay - time.Since(p.read))
		_, _ = to.Write(p.data) // the reader is closed once the client has gone
	}
}
