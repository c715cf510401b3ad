// Package suite runs the files of attacca test.
//
// Each test gets a whole server of its own, in memory, with no listener and no way out (private.go). Its clock stands
// still while anything works (clock.go). Whenever all has come to rest, the player (play.go) does the first of these that it can:
//
//  1. give open tasks their mocks (mocks.go, calls.go)
//  2. take the test's next step (steps.go)
//  3. skip to the next time at which something falls due
//
// At the end it compares the run with what the test expects (expect.go).
package suite
