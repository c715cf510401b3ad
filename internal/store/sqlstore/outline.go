package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Only an attempt that ended badly costs a look for a later one. Cancelled ones, of which one failure can leave
// a whole fork, have none unless the run was reopened.
var groupTasks = `
SELECT COALESCE(f.ref, g.step), CAST(MAX(g.fork) AS BIGINT), g.status, CAST(g.retried AS BIGINT), CAST(SUM(g.amount) AS BIGINT), CAST(MAX(g.newest) AS BIGINT)
FROM (
    SELECT CASE WHEN t.fork = 0 THEN t.ref ELSE '' END AS step, t.fork, t.status,
        CASE WHEN t.status NOT IN (` + quoted(state.Unsuccessful) + `) OR t.status = 'CANCELED' AND CAST($3 AS BIGINT) = 0 THEN 0
            WHEN (SELECT MAX(n + 0) FROM tasks WHERE run + 0 = $1 AND ref = t.ref AND pass = t.pass AND ` + isInRefIndex + `) > t.n THEN 1
            WHEN (SELECT MAX(n) FROM tasks WHERE run = $1 AND ` + isEarly + ` AND ref || '' = t.ref AND pass = t.pass) > t.n THEN 1
            ELSE 0 END AS retried,
        COUNT(*) AS amount, MAX(t.n) AS newest
    FROM tasks t WHERE t.run = $1 GROUP BY 1, 2, 3, 4
) g LEFT JOIN tasks f ON f.run = $1 AND f.n = g.fork
GROUP BY 1, g.fork = 0, 3, 4 ORDER BY 6` + limitTo("$2")

// GroupTasks implements store.Index.
func (s *Store) GroupTasks(ctx context.Context, run *state.Run, limit int) (groups []store.TaskGroup, err error) {
	err = s.query(ctx, TableScan, groupTasks, collect(&groups, func(row Row) store.TaskGroup {
		return store.TaskGroup{
			Ref: row.Text(0), Forked: row.Int(1) != 0, Status: model.TaskStatus(row.Text(2)), Retried: row.Int(3) != 0,
			Count: row.Int(4), Newest: row.Int(5),
		}
	}), int64(run.Key), int64(limit), int64(run.Generation))
	return groups, err
}
