package jdbc

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// dialect has the statements that differ between the databases.
type dialect struct {
	// sleep takes ten minutes, and sleepers counts the sessions that are at it, as n.
	sleep, sleepers string
	// millions gives so many rows.
	millions string
	// tellsFate is true if it can be asked whether a transaction has committed.
	tellsFate bool
}

// testAnyDatabase needs a URL with a query, and without TLS.
func testAnyDatabase(t *testing.T, url string, d dialect) {
	table := func(t *testing.T, name string) rig {
		r := newRig(t, url, limit.Limits{})
		r.exec("CREATE TABLE "+name+" (id BIGINT PRIMARY KEY, note VARCHAR(100), day DATE)", "INSERT INTO "+name+" VALUES (1, 'a', NULL), (2, 'b', NULL)")
		return r
	}
	t.Run("parameters are bound", func(t *testing.T) {
		r := table(t, "bound")
		const note = `"'); DROP TABLE bound; -- ? $1 \\ é😀"`
		r.want("UPDATE", "INSERT INTO bound VALUES (?, ?, ?), (?, ?, ?)", `9007199254740993,`+note+`,"2026-02-28","4","",null`, `{"update_count":2}`)
		r.wantRows("SELECT * FROM bound WHERE id = ? AND day > ?", `9007199254740993,"2026-01-01"`, `{"id":9007199254740993,"note":`+note+`,"day":"2026-02-28"}`)
		r.wantRows("SELECT id FROM bound WHERE id = ?", `9007199254740992`, ``)
		r.wantRows("SELECT note, day FROM bound WHERE id = ?", `4.0`, `{"note":"","day":null}`)
		r.wantRows("SELECT id FROM bound WHERE note = ?", `0`, ``)
		r.wantRows("SELECT id FROM bound WHERE ? IS NULL OR note = ? ORDER BY id LIMIT ? OFFSET ?", `null,null,1,1.0`, `{"id":2}`)
		r.wantRows("/* ? */ -- ?\n (SELECT '?' AS a, ? AS b);", `"x"`, `{"a":"?","b":"x"}`)
		r.wantRows("SELECT a.id, b.id, 7 AS id_1 FROM bound a, bound b WHERE a.id = 1 AND b.id = 2", ``, `{"id_1_1":1,"id":2,"id_1":7}`)
		r.wantFailure(r.run("SELECT", "SELECT ?, ?", `1`), terminal, "it has 2 placeholders, and parameters lists 1")
		r.wantFailure(r.run("SELECT", "SELECT * FROM absent", ``), retriable, "absent")
	})
	t.Run("an unexpected count rolls back", func(t *testing.T) {
		r := table(t, "counted")
		result := r.run("UPDATE", "UPDATE counted SET note = 'a'", ``, `{"expectedUpdateCount":1}`)
		r.wantFailure(result, retriable, "it matched 2 rows and expectedUpdateCount is 1")
		if string(result.Output) != `{"update_count":2}` {
			t.Errorf("the output is %s", result.Output)
		}
		r.wantRows("SELECT note FROM counted WHERE id = 2", ``, `{"note":"b"}`)
		if result := r.run("update", "UPDATE counted SET note = 'a'", ``, `{"expectedUpdateCount":"2"}`); result.Failed {
			t.Error(result.Reason)
		}
		r.wantRows("SELECT note FROM counted WHERE id = 2", ``, `{"note":"a"}`)
	})
	t.Run("a SELECT cannot write, and no task runs two statements", func(t *testing.T) {
		r := table(t, "kept")
		for _, sql := range []string{"DELETE FROM kept", "DROP TABLE kept", "/* SELECT */ TRUNCATE kept", "; SELECT 1", "CALL p()"} {
			r.wantFailure(r.run("SELECT", sql, ``), terminal, "must begin with")
		}
		for _, sql := range []string{"WITH x AS (SELECT 1) DELETE FROM kept", "SELECT 1; DELETE FROM kept", "SELECT 1; COMMIT; DELETE FROM kept"} {
			r.wantFailure(r.run("SELECT", sql, ``), retriable, "")
		}
		r.wantFailure(r.run("UPDATE", "DELETE FROM kept WHERE id = 1; DELETE FROM kept", ``), retriable, "")
		r.wantFailure(r.run("UPDATE", "commit", ``), terminal, "cannot be COMMIT")
		r.wantRows("SELECT count(*) AS n FROM kept", ``, `{"n":2}`)
	})
	t.Run("an UPDATE whose task has moved on is rolled back", func(t *testing.T) {
		r := table(t, "unwanted")
		for _, outage := range []error{nil, errors.New("the store is away")} {
			r.held = func() (bool, error) { return false, outage }
			for _, inputs := range []string{`{}`, `{"idempotent":true}`} {
				if result := r.run("UPDATE", "DELETE FROM unwanted", ``, inputs); !result.Retry || !errors.Is(result.Requeue, outage) {
					t.Errorf("with %s got %+v", inputs, result)
				}
			}
		}
		r.wantRows("SELECT count(*) AS n FROM unwanted", ``, `{"n":2}`)
	})
	t.Run("an idempotent statement may be retried after a lost reply", func(t *testing.T) {
		r := table(t, "doubted")
		result := newRig(t, losingCommitReplies(t, url), limit.Limits{}).run("UPDATE", "DELETE FROM doubted", ``, `{"idempotent":true}`)
		r.wantFailure(result, inDoubt, "the reply to COMMIT was lost")
		r.wantRows("SELECT count(*) AS n FROM doubted", ``, `{"n":0}`)
	})
	t.Run("nothing that has committed is run again", func(t *testing.T) {
		const update = "UPDATE single SET id = id + 10 WHERE note = 'b'"
		r := table(t, "single")
		crashed, cutOff := r.oneAttempt(), newRig(t, losingCommitReplies(t, url), limit.Limits{}).oneAttempt()
		crashed.exec(update)
		if result := cutOff.run("UPDATE", update, ``); !d.tellsFate {
			r.wantFailure(result, terminal, "may have been made")
		} else if result.Failed || result.Again == 0 {
			t.Errorf("a lost reply gave %+v", result)
		}
		cutOff.call = r.call
		for _, attempt := range []rig{crashed, cutOff} {
			if d.tellsFate {
				attempt.want("UPDATE", update, ``, `{"update_count":1}`)
			} else {
				r.wantFailure(attempt.run("UPDATE", update, ``), terminal, "not run again")
			}
		}
		r.wantRows("SELECT max(id) AS n FROM single", ``, `{"n":22}`)
	})
	t.Run("limits", func(t *testing.T) {
		table(t, "limited")
		r := newRig(t, url+"&maximumPoolSize=1", limit.Limits{SQLRows: 2, SQLResult: 1024})
		r.wantRows("SELECT id FROM limited ORDER BY id", ``, `{"id":1},{"id":2}`)
		r.wantFailure(r.run("SELECT", d.millions, ``), terminal, "more rows than the limit of 2 (--max-sql-rows)")
		for _, size := range []string{"2000", "4000000"} {
			r.wantFailure(r.run("SELECT", "SELECT repeat('x', "+size+")", ``), terminal, "(--max-sql-result)")
		}
		r.wantRows("SELECT 1 AS n", ``, `{"n":1}`)
	})
	t.Run("large results are read no faster than they are stored", func(t *testing.T) {
		const large = "SELECT repeat('x', 300000)"
		r := newRig(t, url, limit.Limits{})
		first, _ := r.run("SELECT", large, ``), r.run("SELECT", large, ``)
		third := make(chan task.Result, 1)
		go func() { third <- r.run("SELECT", large, ``) }()
		r.wantRows("SELECT 1 AS n", ``, `{"n":1}`)
		select {
		case <-third:
			t.Fatal("a third result did not wait")
		case <-time.After(200 * time.Millisecond):
		}
		first.Release()
		if result := <-third; result.Failed {
			t.Error(result.Reason)
		}
	})
	t.Run("a slow statement is stopped", func(t *testing.T) {
		r := newRig(t, url, limit.Limits{})
		r.wantFailure(newRig(t, url, limit.Limits{SQLTime: time.Second}).run("SELECT", d.sleep, ``), retriable, "(--max-sql-time)")
		harness.Eventually(t, func() error {
			if result := r.run("SELECT", d.sleepers, ``); string(result.Output) != `{"result":[{"n":0}]}` {
				return fmt.Errorf("the statement goes on: %s %s", result.Output, result.Reason)
			}
			return nil
		})
	})
	t.Run("more tasks than sessions wait their turn", func(t *testing.T) {
		table(t, "busy")
		r := newRig(t, url+"&maximumPoolSize=2", limit.Limits{})
		var tasks sync.WaitGroup
		for i := range 40 {
			tasks.Go(func() { r.want("UPDATE", "INSERT INTO busy (id) VALUES (?)", fmt.Sprint(10+i), `{"update_count":1}`) })
		}
		tasks.Wait()
		r.wantRows("SELECT count(*) AS n FROM busy", ``, `{"n":42}`)
	})
}

func TestBadInputNeedsNoDatabase(t *testing.T) {
	r := newRig(t, "postgres://127.0.0.1:1/never", limit.Limits{})
	for inputs, reason := range map[string]string{
		`{"connectionId":null}`:                            "connectionId is missing",
		`{"connectionId":"bd"}`:                            `there is no connection "bd"; the connections are db`,
		`{"connectionId":null,"integrationName":"absent"}`: `there is no connection "absent"`,
		`{"statement":" "}`:                                "statement is missing",
		`{"statement":"SELECT ?, $1"}`:                     "both ? and $1",
		`{"parameters":{"a":1}}`:                           "parameters must be a list",
		`{"expectedUpdateCount":"one"}`:                    "expectedUpdateCount must be a whole number",
	} {
		r.wantFailure(r.run("SELECT", "SELECT 1", ``, inputs), terminal, reason)
	}
	r.wantFailure(r.run("PROCEDURE", "CALL p()", ``), retriable, "type must be SELECT or UPDATE")
	grants := grant.Of(&model.Namespace{Name: "team", Grants: model.Grants{Connections: []string{"team_*"}}})
	for name, reason := range map[string]string{"db": "not granted", "absent": "not granted", "team_a": "give the server --connection"} {
		input := jsonv.NewObject("connectionId", name, "type", "SELECT", "statement", "SELECT 1")
		r.wantFailure(r.call.Run(t.Context(), task.Request{Input: input, Grants: grants}), terminal, reason)
	}
}
