// Package sim runs the real engine on the real store under a seeded scheduler, with faults, and checks invariants.
//
// A seed decides everything: the definitions (generator.go), which goroutine runs next (scheduler.go), what clients,
// workers and operators do (actors.go), and when nodes and the store fail (node.go, faulty_store.go). Time is virtual.
// Some seeds have a quota, or two namespaces that call each other (namespaces.go).
// Two in five undo their tasks (undo.go), against a ledger of outside effects (check_undo.go).
// One in seven has tasks wait for deliveries to webhooks (webhooks.go), and one in seven has tasks call an agent (agents.go).
// Another one in seven has chats with a model, and budgets of tokens (models.go).
// Alerts, callbacks, schedules, retention, files, vectors, job registration and imports each have a few in thirteen (features.go).
// A simulation has two phases: the chaos, in which all of that happens, and the recovery, in which nothing fails and
// every run must come to its end. An oracle works out what the store should hold from the commits that it accepted
// (oracle.go), and the invariants are tried on that after each one (invariants.go).
//
//	go test ./internal/sim                                          # the usual seeds
//	go test ./internal/sim -run Seeds -v -timeout 0 -seeds 20000    # a long run; -from picks the first
//	go test ./internal/sim -run Seeds -v -seed 42                   # one seed, with its trace
//
// With -v each failing seed is printed as it happens. Without it, go test holds all output back until the end.
//
// A new feature adds its tasks to taskKinds, its users to actors, and its promises to invariants.
// Nothing here may range over a map, or read a real clock, where that could reach the trace.
package sim
