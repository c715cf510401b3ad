// Package store says what the engine needs from a database: [Core], which commits and claims, and [Index], which searches and sums.
// Packages sqlite and postgres implement it with the SQL in sqlstore, and storetest holds both to one contract.
//
// To move a run, a caller does this, in order:
//
//  1. Read the run's header and attempts through [Runs], and decide on a state.Change.
//  2. Put it in a [Batch] with whatever else waits, such as other runs' Changes and workers' claims, and Commit that.
//  3. Look at the Change's refusal in the [Outcome]. A refused Change wrote nothing; after [ErrStale], begin again.
//  4. Only then answer the client, and Announce the news to other nodes.
//
// Whatever must happen later is a row with a due time. TakeDue leases such rows, and hands them out again until a Change consumes them.
//
// A store has no clock of its own in what it writes: callers pass the time in. An error that a retry may mend,
// such as a lost connection or a full disk, is a fault.ErrUnavailable; a missing object is a fault.ErrNotFound.
// Text that a database cannot hold (a NUL, invalid UTF-8) matches nothing in a look-up.
// What a method returns is the caller's to keep, and what it is given is never modified.
package store
