// Package catalog keeps workflow and task definitions, event handlers, environment values and secrets.
//
// Everything lives under one revision in a [store.Metadata]. Readers take a [View] of a revision;
// writers read, modify and write, and begin again if another writer came first.
//
// A step that reads definitions does this, in order:
//
//  1. Take a View from Cached, which costs no I/O, and read all that it needs from that one View.
//  2. Guard its Change by the View's Revision.
//  3. If the store answers ErrStaleMetadata, take a View from Fresh and decide again.
//
// The package also runs inside a deterministic simulation, so it starts no goroutine,
// reads no clock of its own and holds no lock across a call to the store.
package catalog
