// Package feature is what the server's features are built on. Each folder below is one, and owns its logic, entries and routes:
//
//   - event runs event handlers, and signal sends signals to runs.
//   - webhook turns deliveries from other systems into events, and brings them to the tasks that wait for one.
//   - schedule starts runs by the calendar, and rollout gives a skill to many.
//   - job makes the definitions of the jobs that libraries describe.
//   - partition lets a run await another workflow's run of the same date, and redoes a date with all that is downstream.
//   - agent serves the routes of agents, and the tasks that call one.
//   - vectors is the built-in vector store.
//   - notify sends callbacks, alert raises alerts, and attention lists what someone should look at.
//   - retention removes old runs, and testrun runs a workflow on mocks.
//
// A feature knows its node only as a [Host]. The server, in this order:
//
//  1. calls its constructor, which adds to the host's hooks and starts nothing;
//  2. serves its Routes;
//  3. launches the engine, and then calls Run;
//  4. ends Run's context when it drains, and waits for Run before it stops the engine. So a last commit still succeeds.
//
// A feature keeps its state in entries ([NewTable]), not in memory: every node runs it, and any may die. It commits an
// entry together with the effect that the entry stands for, at the version that it read, so of two nodes only one takes
// effect. For later work it gives the entry a due time ([OnDueRow]).
//
// The simulation runs a feature that waits only through its Host, and lets no map order reach a result.
//
// A new feature is a folder here and a line in server/features.go. attention is a small one to start from.
package feature
