package main

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/examples/internal/exported"
)

func Example() {
	server, err := attaccatest.Start()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	if err := run(context.Background(), server.URL, 1); err != nil {
		fmt.Println(err)
	}
	exported.PrintDiff(server.URL)
	// Output:
	// stored boiler-7 beginning with [0 0 0.25 0.5 0.5 1]
	// callback: prepare_sensor COMPLETED {"rows":51570}
}
