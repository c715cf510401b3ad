// Package engine runs steps. A step gives the decider the commands that wait for one run, and commits the Change that
// it returns, whole, in one transaction. A method that changes something returns once that is on disk.
//
// A worker's result, for example, goes this way:
//
//  1. [Tasks.Update] puts a job in the run's mailbox (mailbox.go).
//  2. One goroutine takes all the jobs there and decides them together (serve.go, decide.go). The decider reads the run
//     through a world (world.go), from the cache (runcache.go) or else the store. If the step asks for a few
//     children, their first steps are decided with it (children.go).
//  3. The committer writes the Change with all others that wait, and with the claims of the polls that wait for its new
//     tasks (committer.go, package queue). If another node has changed the run, step 2 is made again.
//  4. The outbox delivers the Change's messages to other runs and to hooks (outbox.go), the timer learns of its
//     deadlines (timer.go), and whoever awaits the run is woken (follow.go, watch.go).
//
// A node holds no truth. Whatever it caches is either immutable or checked by the guards of the next commit, and
// whatever it has yet to do is also a row with a due time, which any node's timer takes if this one dies.
//
// The caller's duties, in order:
//
//  1. Call [New], and add to the [Hooks].
//  2. Call [Engine.Launch]. Nothing commits before that.
//  3. Start and steer runs (start.go, control.go, reopen.go), and serve workers through Queues and [Tasks].
//  4. To shut down, call [Engine.Drain], let the requests under way finish, call [Engine.Stop], and close the store.
//
// Reads are in package view, and outgoing calls in package calls.
//
// All waiting, time and randomness go through a [Runtime], no lock is held across a wait or a call to the store,
// and map order never reaches a result. That lets package sim run this same code deterministically.
package engine
