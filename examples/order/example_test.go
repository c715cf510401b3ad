package main

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/attaccatest"
)

func Example() {
	server, err := attaccatest.Start()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	if err := run(context.Background(), server.URL, false); err != nil {
		fmt.Println(err)
	}
	// Output:
	// skill risk ADDED
	// skill coupon ADDED
	// skill stock ADDED
	// ordered a teapot for 40
	// cleared li
	// redeemed SPRING
	// paid 30
	// held a teapot
	// shipped the teapot
}
