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
	if err := run(context.Background(), server.URL, "2027-01-31"); err != nil {
		fmt.Println(err)
	}
	exported.PrintDiff(server.URL)
	// Output: 2027-01-31: 30000 sites used 1485000 kWh
}
