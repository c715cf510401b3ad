package sqlstore

import "github.com/attacca-engine/attacca/internal/base/fault"

const selectOpenRun = `SELECT id FROM runs WHERE removal < 2 AND removal = 0 AND status IN ('RUNNING', 'PAUSED') LIMIT 1`

// RefuseOpenRuns fails if a store that is to be dropped has an open run.
func RefuseOpenRuns(session Session) error {
	session.Query(selectOpenRun, func(row Row) error {
		return fault.Conflict("the namespace has open workflows, such as %s: terminate them first", row.Text(0))
	})
	return session.Flush()
}
