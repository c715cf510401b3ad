package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func sqlWorkflow(connection string) string {
	return fmt.Sprintf(`{"name": "sql", "tasks": [{"name": "sql", "taskReferenceName": "sql", "type": "JDBC", "inputParameters": {"connectionId": %q,
		"type": "${workflow.input.type}", "statement": "${workflow.input.sql}", "parameters": ["${workflow.secrets.pin}"]}}]}`, connection)
}

func TestSQLTasks(t *testing.T) {
	t.Parallel()
	own, shop := pgtest.URL(t), pgtest.URL(t)
	pgtest.Exec(t, shop, "CREATE TABLE pins (pin text)")
	direct, _ := url.Parse(own)
	pooled, _ := url.Parse(testenv.Need(t, "ATTACCA_TEST_PGBOUNCER"))
	pooled.Path = direct.Path
	node := harness.Start(t, harness.Options{DB: own, Args: []string{"--connection", "shop=" + shop + ",own=" + own, "--connection", "pooled=" + pooled.String()}})
	team := node.CreateNamespace("team")
	for _, c := range []*harness.Client{node.Client, team} {
		c.Must("PUT", "/secrets/pin", "made-up-pin", nil)
		c.Must("POST", "/metadata/workflow", sqlWorkflow("${workflow.input.db}"), nil)
	}
	expect := func(c *harness.Client, db, kind, sql, status, want string) {
		t.Helper()
		task := c.AwaitEnd(c.MustStart("sql", map[string]any{"db": db, "type": kind, "sql": sql})).Tasks[0]
		if got := fmt.Sprint(task.OutputData, task.ReasonForIncompletion); task.Status != status || !strings.Contains(got, want) {
			t.Errorf("%s on %s: got %s %s, want %s %s", sql, db, task.Status, got, status, want)
		}
	}
	const terminal, count = "FAILED_WITH_TERMINAL_ERROR", "SELECT count(*) AS n FROM pins WHERE pin = ?"
	expect(node.Client, "shop", "UPDATE", "INSERT INTO pins VALUES (?)", "COMPLETED", "update_count:1")
	expect(node.Client, "shop", "SELECT", "SELECT ?::int", "FAILED", `integer: "***"`)
	for _, db := range []string{"own", "pooled"} {
		expect(node.Client, db, "SELECT", "SELECT ?", terminal, "a database that Attacca stores its runs in")
	}

	expect(team, "shop", "SELECT", count, terminal, "the connection shop is not granted to the namespace team")
	if err := team.Call("PUT", "/metadata/workflow", "["+sqlWorkflow("shop")+"]", nil); err == nil || !strings.Contains(err.Error(), "grants.connections") {
		t.Errorf("a definition that names the connection gave %v", err)
	}
	node.Must("PUT", "/namespaces/team", `{"grants": {"connections": ["shop"]}}`, nil)
	expect(team, "shop", "SELECT", count, "COMPLETED", "result:[map[n:1]]")

	var review string
	if node.Must("POST", "/metadata/workflow/review", sqlWorkflow("shop"), &review); !strings.Contains(review, "whose value would be run as SQL") {
		t.Errorf("an expression in a statement gave %s", review)
	}
}

func TestAnUpdateThatOutlastsItsTaskIsRolledBack(t *testing.T) {
	t.Parallel()
	shop := pgtest.URL(t)
	pgtest.Exec(t, shop, "CREATE TABLE orders (id int); CREATE SEQUENCE gate")
	node := harness.Start(t, harness.Options{Args: []string{"--connection", "shop=" + shop}})
	node.Must("POST", "/metadata/workflow", `{"name": "slow", "tasks": [{"name": "sql", "taskReferenceName": "sql", "type": "JDBC", "inputParameters": {
		"connectionId": "shop", "type": "UPDATE", "statement":
		"DO $$ BEGIN INSERT INTO orders VALUES (nextval('gate')); WHILE (SELECT last_value FROM gate) = 1 LOOP PERFORM pg_sleep(0.01); END LOOP; END $$"}}]}`, nil)
	id := node.MustStart("slow", nil)
	awaitTrue(t, shop, "SELECT is_called::text FROM gate")
	wantSeries(t, node.Client, `attacca_connection_tasks{connection="shop",state="active"} 1`)
	node.Must("DELETE", "/workflow/"+id, nil, nil)
	pgtest.Exec(t, shop, "SELECT nextval('gate')")
	awaitTrue(t, shop, "SELECT (count(*) = 0)::text FROM pg_locks WHERE relation = 'orders'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
	if rows := pgtest.Strings(t, shop, "SELECT id::text FROM orders"); rows != nil {
		t.Errorf("the orders are %v", rows)
	}
}

func TestAnUpdateTakesEffectOnceThroughACrash(t *testing.T) {
	t.Parallel()
	shop := pgtest.URL(t)
	// The trigger holds each COMMIT up until the gate opens, and then refuses the first one of order 2.
	pgtest.Exec(t, shop, `CREATE TABLE orders (id int); CREATE SEQUENCE gate; CREATE SEQUENCE arrivals; CREATE SEQUENCE tries;
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			PERFORM nextval('arrivals');
			WHILE NOT (SELECT is_called FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
			IF NEW.id = 2 THEN ASSERT nextval('tries') > 1; END IF;
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`)
	node := harness.Start(t, harness.Options{Args: []string{"--connection", "shop=" + shop}})
	node.Must("POST", "/metadata/workflow", `{"name": "order", "tasks": [{"name": "sql", "taskReferenceName": "sql", "type": "JDBC", "inputParameters": {
		"connectionId": "shop", "type": "UPDATE", "statement": "INSERT INTO orders VALUES (?) RETURNING id", "parameters": ["${workflow.input.id}"]}}]}`, nil)
	ids := []string{node.MustStart("order", map[string]any{"id": 1}), node.MustStart("order", map[string]any{"id": 2})}
	awaitTrue(t, shop, "SELECT (last_value = 2)::text FROM arrivals")
	node.Kill()
	pgtest.Exec(t, shop, "SELECT nextval('gate')")
	node.Restart()
	for i, id := range ids {
		run := node.AwaitEnd(id)
		if got, want := fmt.Sprint(run.Tasks[0].OutputData), fmt.Sprintf("map[result:[map[id:%d]] update_count:1]", i+1); run.Status != "COMPLETED" || got != want {
			t.Errorf("order %d is %s with %s: %s", i+1, run.Status, got, run.Tasks[0].ReasonForIncompletion)
		}
	}
	if rows := fmt.Sprint(pgtest.Strings(t, shop, "SELECT id::text FROM orders ORDER BY id")); rows != "[1 2]" {
		t.Errorf("the orders are %s", rows)
	}
}

func awaitTrue(t *testing.T, database, query string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if pgtest.Strings(t, database, query)[0] != "true" {
			return fmt.Errorf("not yet: %s", query)
		}
		return nil
	})
}
