package service

import "io"

// Reply takes JSON as it is made. A method that fails before its first Write has written nothing;
// after that, the reply cannot be finished.
type Reply interface {
	io.Writer
	// HidesCredentials reports whether the reader may not see those of callbacks, as package conceal finds them.
	HidesCredentials() bool
	// HoldRecords waits until the node has memory for the records of a read, and returns what gives it back.
	HoldRecords(bytes int) (release func(), err error)
	// HoldPayload does the same for one large payload. Records may be held meanwhile, but not the other way round.
	HoldPayload(bytes int) (release func(), err error)
}

// Unmetered is a Reply that hides nothing and never waits for memory.
type Unmetered struct{ io.Writer }

// HidesCredentials implements Reply.
func (Unmetered) HidesCredentials() bool { return false }

// HoldRecords implements Reply.
func (Unmetered) HoldRecords(int) (func(), error) { return func() {}, nil }

// HoldPayload implements Reply.
func (Unmetered) HoldPayload(int) (func(), error) { return func() {}, nil }
