// Package core is the layer that does no I/O, and has no clock, goroutine or randomness. Whatever can be worked out
// from a definition and a run's stored rows belongs here. Start with the decider.
//
//   - kind: the table of task types
//   - plan: a definition, frozen and compiled
//   - validate: what is wrong with a definition
//   - state: what is stored about a run, and the Change that moves it on
//   - graph: look-ups, tallies and assembled outputs over a run's attempts
//   - render: runs and attempts as the API's JSON
//   - decider: commands about a run in, one Change out
package core
