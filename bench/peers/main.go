// Peers measures another engine through its own Go SDK, and prints the result as JSON. bench/compare runs it.
// It is a module of its own, so that Attacca does not depend on those SDKs.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

func main() {
	var spec bench.Spec
	database := flag.String("dbos", "", "measure DBOS on the database with this postgres:// `URL`")
	admin := flag.String("restate", "", "measure the Restate server whose admin API has this `URL`")
	calls := flag.Bool("calls", false, "on Restate, make each step a call to another service")
	flag.IntVar(&spec.InFlight, "in-flight", 64, "how many runs are under way at once")
	flag.DurationVar(&spec.Warmup, "warmup", 3*time.Second, "how long runs go before they are measured")
	flag.DurationVar(&spec.Duration, "duration", 10*time.Second, "how long they are measured")
	flag.Parse()
	log.SetFlags(0)

	var result bench.Result
	var err error
	switch {
	case (*database == "") == (*admin == ""):
		log.Fatal("give either -dbos or -restate")
	case *database != "":
		result, err = onDBOS(context.Background(), *database, spec)
	default:
		result, err = onRestate(context.Background(), *admin, *calls, spec)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		log.Fatal(err)
	}
}
