package postgres

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

// A plan that is made while a table is empty or tiny is still in use when the table is large.
func TestStatementsOfAStepUseTheirIndexes(t *testing.T) {
	url := pgtest.URL(t)
	s := openAt(t, url)
	storetest.Exercise(t, s)
	conns := append(s.db.writes.AcquireAllIdle(t.Context()), s.db.lookups.AcquireAllIdle(t.Context())...)
	for _, conn := range conns {
		defer conn.Release()
	}
	for _, statistics := range []string{
		"SELECT 'never analysed'", "VACUUM ANALYZE",
		"TRUNCATE runs, tasks, work, outbox, places, blobs, logs, handouts", "VACUUM (ANALYZE)",
	} {
		pgtest.Exec(t, url, statistics)
		checked := 0
		for _, conn := range conns {
			checked += checkPlans(t, conn.Conn(), statistics)
		}
		if checked < 60 {
			t.Fatalf("only %d statements were checked", checked)
		}
	}
}

var (
	readsTable = regexp.MustCompile(`^(SELECT .*FROM "public"\.[a-z]+\s+WHERE|UPDATE|DELETE)`)
	slowStep   = regexp.MustCompile(`Seq Scan|Hash Join|Merge Join|Join Filter|Filter: .*\b(n|ref|seq|id|lane|queue) = `)
)

func checkPlans(t *testing.T, conn *pgx.Conn, statistics string) (checked int) {
	type prepared struct {
		Name, SQL  string
		Parameters int
	}
	rows, _ := conn.Query(t.Context(), `SELECT name, statement, cardinality(parameter_types) FROM pg_prepared_statements`, pgx.QueryExecModeExec)
	statements, err := pgx.CollectRows(rows, pgx.RowToStructByPos[prepared])
	must(t, err)
	_, err = conn.Exec(t.Context(), "BEGIN; DISCARD PLANS; "+settings(lookupSettings...))
	must(t, err)
	for _, s := range statements {
		if !readsTable.MatchString(s.SQL) || strings.Contains(s.SQL, `"public".nodes`) { // it has a row for each node
			continue
		}
		explain := "EXPLAIN (COSTS OFF) EXECUTE " + s.Name
		if s.Parameters > 0 {
			explain += fmt.Sprintf("(NULL%s)", strings.Repeat(", NULL", s.Parameters-1))
		}
		rows, _ := conn.Query(t.Context(), explain, pgx.QueryExecModeExec)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(t, err)
		sql := strings.ReplaceAll(s.SQL, `"public".`, "")
		plan, index := strings.Join(lines, "\n"), storetest.IndexFor(sql)
		if index == "" {
			index = "_pkey"
		}
		if slowStep.MatchString(plan) || !strings.Contains(plan, index) || strings.Contains(plan, "Sort") && !storetest.MaySort(sql) ||
			s.Parameters > 0 && !strings.Contains(plan, "Index Cond") {
			t.Errorf("after %s,\n%s\nis planned as\n%s", statistics, s.SQL, plan)
		}
		checked++
	}
	_, err = conn.Exec(t.Context(), "ROLLBACK")
	must(t, err)
	return checked
}
