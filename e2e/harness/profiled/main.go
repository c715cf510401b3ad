// Profiled is attacca with a CPU profiler, which listens on PROFILER_ADDRESS. A connection gets the profile of the time
// until it stops writing.
package main

import (
	"context"
	"io"
	"log"
	"net"
	"os"
	"runtime/pprof"

	"github.com/attacca-engine/attacca/internal/cli"
)

func main() {
	// A script's process is this program too, without the variable.
	if address := os.Getenv("PROFILER_ADDRESS"); address != "" {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			log.Fatal(err)
		}
		go func() { log.Fatal(serveProfiles(listener)) }()
	}
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func serveProfiles(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(conn); err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, conn) // an error ends the profile too
		pprof.StopCPUProfile()
		_ = conn.Close()
	}
}
