// Floor answers the sequence workload from memory, with no engine and no disk. Its rate is the most that a Go HTTP
// server can show to this client on these cores, so a share of it means the same on a fast machine and a slow one.
package main

import (
	"flag"
	"log"
	"net/http"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8099", "the address")
	flag.Parse()
	log.Fatal(http.ListenAndServe(*listen, newFloor()))
}
