package main

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/examples/internal/exported"
)

func play(story string) {
	server, err := attaccatest.Start()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	if err := run(context.Background(), server.URL, story, false); err != nil {
		fmt.Println(err)
	}
	exported.PrintDiff(server.URL)
}

func Example() {
	play("ship")
	// Output:
	// skill risk ADDED
	// skill coupon ADDED
	// skill stock ADDED
	// ordered a teapot for 40
	// cleared li
	// redeemed SPRING
	// held a teapot
	// paid 30
	// shipped the teapot
}

func Example_decline() {
	play("decline")
	// Output:
	// skill risk ADDED
	// skill coupon ADDED
	// skill stock ADDED
	// ordered a teapot for 40
	// cleared sam
	// redeemed SPRING
	// held a teapot
	// the card is declined
	// released the teapot
	// returned SPRING
	// the order is FAILED and its compensation COMPLETED
}

func Example_cancel() {
	play("cancel")
	// Output:
	// skill risk ADDED
	// skill coupon ADDED
	// skill stock ADDED
	// ordered a teapot for 40
	// cleared li
	// redeemed SPRING
	// li cancels
	// held a teapot
	// released the teapot
	// returned SPRING
	// the order is TERMINATED and its compensation COMPLETED
}
