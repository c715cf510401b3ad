package postgres

import "strings"

// On Citus a namespace's schema lies whole on one worker, to which the coordinator passes each statement.
// The default namespace stays on the coordinator.

// citusPlans lets Citus plan anew what it cannot plan without its parameters, as it cannot an INSERT from arrays.
const citusPlans = "plan_cache_mode=auto"

// onTheWorker adds a row from one of the schema's tables to an INSERT from arrays. Without that the coordinator
// would unpack the arrays itself, copy the rows over, and commit in two phases.
func onTheWorker(sql string) string {
	return strings.Replace(sql, "SELECT * FROM unnest(", "SELECT v.* FROM (SELECT count(*) FROM metadata) anchor, unnest(", 1)
}
