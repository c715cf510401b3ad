// Package script runs users' JavaScript, jq, JSON Schema checks and Python in
// child processes that are bounded in time and memory.
//
// The interpreters cannot bound their own memory, and an interrupt does not stop
// a built-in, so the calling process never parses or runs a source. Children are
// the calling binary itself, entered from this package's init: importing the
// package is all that a program has to do.
//
// Make one [Pool] with [NewPool], call Check or Review when a definition is saved and Eval when a run needs a result, and Close it last.
// An *eval.Error is the script's own fault. Any other error is the node's, and the call may be made again.
package script
