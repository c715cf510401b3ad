package main

import (
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestDelaysDoNotAddUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, from := net.Pipe()
		to, client := net.Pipe()
		go func() {
			defer to.Close()
			copyLate(to, from, time.Second)
		}()
		began := time.Now()
		for _, text := range []string{"one ", "two ", "three"} {
			if _, err := io.WriteString(server, text); err != nil {
				t.Fatal(err)
			}
		}
		server.Close()
		if got, err := io.ReadAll(client); err != nil || string(got) != "one two three" || time.Since(began) != time.Second {
			t.Errorf("got %q and %v after %s", got, err, time.Since(began))
		}
	})
}
