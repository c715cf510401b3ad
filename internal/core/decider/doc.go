// Package decider is the deterministic core: it turns commands about one run into one state.Change.
//
// It has no clock, store, goroutine or randomness. It asks a World, and equal answers give an equal Change.
// The caller's duties, in order:
//
//  1. Make a Decision from the run's stored header, with New.
//  2. Apply each waiting Command. After a *DirtyError, start again without that command.
//  3. Call Finish, and commit its Change whole, before answering anyone. If a guard fails, read the run and start again.
//  4. While the header is Busy, decide again with Continue.
//
// # One result, step by step
//
// A workflow has the worker tasks pack and ship. A state.Task is one attempt of one of them. Pack's worker reports success:
//
//  1. Update (task_update.go) edits the decision's copy of the attempt (attempts.go) to COMPLETED. A command does not
//     move the flow on. It makes the attempt pending: puts it on the agenda, the list of those with something left to do.
//  2. advance (agenda.go) takes it from there and runs a step (step.go), which writes all or nothing.
//  3. The step settles the attempt (settle.go): it retries a failure, gives up, or as here goes past.
//  4. goPast (flow.go) finds ship in the plan and stages an attempt of it. Ship's operator (operator.go, op_*.go)
//     evaluates the input (task_input.go) and opens the attempt.
//  5. The step has not aborted, so the new attempt becomes visible. The agenda is empty, and ship is unsettled, so
//     the run stays open. With nothing unsettled it would complete (end.go).
//  6. Finish (change.go) returns the new header and two writes: pack without its work row, and ship with one in its queue.
//
// What does not fit the decision's budget (budget.go) stays pending in the store, for the next.
// The files of testdata play such stories, a command at a time.
package decider
