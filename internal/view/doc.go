// Package view answers the requests that only read: getting a run or a task, searching, outlines, and awaiting a result.
//
// It changes nothing and enters no mailbox. A read sees every write that was acknowledged before it began, and a
// whole run's header and attempts are of one instant (snapshot.go).
//
// Runs and tasks are written to a [Reply] as finished JSON while they are rendered, since most of their bytes are
// spliced from stored ones (stream.go). The caller:
//
//  1. makes one [Reader] for each engine;
//  2. gives each call a Reply, which says what to hide and makes a large read wait for memory, or else [Unmetered];
//  3. sends an error as the answer if nothing has been written, and otherwise breaks the reply off.
//
// Errors are of the kinds in package fault.
package view
