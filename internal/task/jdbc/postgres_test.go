package jdbc

import (
	"net/url"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// plain gives a test database's URL a query, and no TLS.
func plain(database string) string {
	base, _, _ := strings.Cut(database, "?")
	return base + "?sslmode=disable"
}

func TestOnPostgres(t *testing.T) {
	t.Parallel()
	database := plain(pgtest.URL(t))
	testAnyDatabase(t, database, dialect{
		tellsFate: true,
		millions:  "SELECT generate_series(1, 1000000000000)",
		sleep:     "SELECT pg_sleep(600)",
		sleepers:  "SELECT count(*) AS n FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()",
	})
	t.Run("sessions", func(t *testing.T) { testPostgresSessions(t, database) })
	t.Run("an interrupted transaction is waited for, and run again only if it was rolled back", func(t *testing.T) {
		const insert = "INSERT INTO fates VALUES (1) RETURNING id"
		r := newRig(t, database, limit.Limits{})
		r.exec("CREATE TABLE fates (id int)")
		attempt := r.oneAttempt()
		frozen := attempt
		frozen.held = func() (bool, error) {
			if result := attempt.run("UPDATE", insert, ``); result.Again == 0 || !strings.Contains(result.Reason, "still open") {
				t.Errorf("beside the open transaction got %+v", result)
			}
			return false, nil
		}
		frozen.run("UPDATE", insert, ``)
		for range 2 {
			attempt.want("UPDATE", insert, ``, `{"result":[{"id":1}],"update_count":1}`)
		}
		unreachable := attempt
		unreachable.call = newRig(t, "postgres://127.0.0.1:1/never", limit.Limits{}).call
		if result := unreachable.run("UPDATE", insert, ``); result.Again == 0 || string(result.Output) != string(*attempt.output) {
			t.Errorf("with the database away got %+v", result)
		}
		attempt.task.Rounds = maxInquiries
		r.wantFailure(unreachable.run("UPDATE", insert, ``), terminal, "not run again: cannot connect")
		for _, transaction := range []string{attempt.task.Intent.Transaction + "1", "4000000000 1"} {
			attempt.task.Intent.Transaction = transaction
			r.wantFailure(attempt.run("UPDATE", insert, ``), terminal, "has restarted or been replaced")
		}
		r.wantRows("SELECT count(*) AS n FROM fates", ``, `{"n":1}`)
	})
	t.Run("values", func(t *testing.T) {
		r := newRig(t, database+"&timezone=Asia/Kolkata&DateStyle=German&bytea_output=escape&standard_conforming_strings=off&extra_float_digits=0", limit.Limits{})
		for _, c := range []struct{ column, parameter, want string }{
			{"int", `"5"`, `5`},
			{"int8", `1.0E7`, `10000000`},
			{"numeric", `12345678901234567890.1234567890120`, ``},
			{"numeric", `"NaN"`, ``},
			{"float8", `0.30000000000000004`, ``},
			{"float4", `"-Infinity"`, ``},
			{"bool", `true`, ``},
			{"text", `{"a":1}`, `"{\"a\":1}"`},
			{"uuid", `"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, ``},
			{"date", `"2026-01-31"`, ``},
			{"timestamp", `"2026-01-31T09:30:00.5"`, ``},
			{"timestamptz", `"2026-01-31T09:30:00.123456+02:00"`, `"2026-01-31T07:30:00.123456Z"`},
			{"timestamptz", `"1800-01-01T00:00:00Z"`, ``},
			{"timestamptz", `"infinity"`, ``},
			{"interval", `"P1DT2H"`, ``},
			{"json", `"{ \"b\": 1, \"a\": 1.50, \"b\": 2 }"`, `{"b":2,"a":1.50}`},
			{"jsonb", `[1,{"a":null}]`, ``},
			{"jsonb", `null`, ``},
			{"int[]", `[[1,null],[3,4]]`, ``},
			{"text[]", `["a,b","\"}\\","NULL","",null]`, ``},
			{"jsonb[]", `[{"a":"\""},[1]]`, ``},
			{"uuid[]", `[]`, ``},
		} {
			if c.want == "" {
				c.want = c.parameter
			}
			r.wantRows("SELECT ?::"+c.column+" AS v", c.parameter, `{"v":`+c.want+`}`)
		}
		r.wantRows(`SELECT decode(?, 'base64') AS v, ''::bytea AS w, '\' AS x`, `"AP8n"`, `{"v":"AP8n","w":"","x":"\\"}`)
		r.wantRows(`SELECT jsonb_build_object('a', ?, 'b', ?) AS v, 2 = ANY(?) AS w`, `"x","y",[1,2]`, `{"v":{"a":"x","b":"y"},"w":true}`)
		r.wantRows(`SELECT d ? 'a' AS a, d ?| ? AS b, d ?& ARRAY['a'] AS c, d @? '$.z' AS d, d ?? k AS e, d ? ? AS f FROM (SELECT ?::jsonb d, 'a' k) x`,
			`["q"],"a",{"a":1}`, `{"a":true,"b":false,"c":true,"d":false,"e":true,"f":true}`)
		r.wantRows(`SELECT $2::int - $1 AS v`, `1,3`, `{"v":2}`)
		r.wantFailure(r.run("SELECT", `SELECT $1::int`, `1,2`), terminal, "it has 1 placeholders, and parameters lists 2")
		r.wantFailure(r.run("SELECT", `SELECT $1::int, $2::int`, `1`), terminal, "it has 2 placeholders, and parameters lists 1")
	})
	t.Run("writes", func(t *testing.T) {
		r := newRig(t, database, limit.Limits{})
		r.exec("CREATE TABLE made (id serial, n int UNIQUE DEFERRABLE INITIALLY DEFERRED)",
			"CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS $f$ DELETE FROM made; SELECT 1 WHERE '{}'::jsonb ? 'a' $f$")
		r.want("UPDATE", "INSERT INTO made (n) VALUES (?) RETURNING id", `7`, `{"result":[{"id":1}],"update_count":1}`)
		r.wantFailure(r.run("UPDATE", "INSERT INTO made (n) VALUES (7)", ``), retriable, "duplicate key") // at the COMMIT
		for _, sql := range []string{"SELECT wipe()", "SELECT nextval('made_id_seq')", "SELECT * INTO copied FROM made", "EXPLAIN ANALYZE DELETE FROM made"} {
			r.wantFailure(r.run("SELECT", sql, ``), retriable, "read-only")
		}
		r.wantFailure(r.run("UPDATE", "COPY made FROM STDIN", ``), terminal, "cannot be COPY")
	})
	t.Run("a JDBC URL", func(t *testing.T) {
		address, _ := url.Parse(database)
		password, _ := address.User.Password()
		r := newRig(t, "jdbc:postgresql://"+address.Host+address.Path+"?user="+address.User.Username()+"&password="+url.QueryEscape(password)+
			"&currentSchema=it's,public&ApplicationName=a+b&stringtype=unspecified", limit.Limits{})
		r.wantRows("SELECT current_setting('search_path') AS p, current_setting('application_name') AS a", ``, `{"p":"it's,public","a":"a b"}`)
	})
	t.Run("no reason has the password", func(t *testing.T) {
		address, _ := url.Parse(database)
		r := newRig(t, "postgres://made-up:made-up@"+address.Host+address.Path, limit.Limits{})
		result := r.run("SELECT", "SELECT 1", ``)
		if r.wantFailure(result, retriable, "cannot connect to db"); strings.Contains(result.Reason, "made-up") {
			t.Error(result.Reason)
		}
	})
}

func TestBehindPgBouncer(t *testing.T) {
	t.Parallel()
	testPostgresSessions(t, plain(pgtest.PooledURL(t)))
}

func testPostgresSessions(t *testing.T, database string) {
	r := newRig(t, database+"&maximumPoolSize=1", limit.Limits{})
	const state = `SELECT pg_backend_pid() AS pid, current_user AS role, current_setting('search_path') AS path, current_setting('TimeZone') AS zone,
		to_regclass('scratch') AS scratch, (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS locks,
		(SELECT count(*) FROM pg_cursors WHERE is_holdable) AS cursors, (SELECT count(*) FROM pg_listening_channels()) AS channels, ?::int AS n`
	clean := string(r.run("SELECT", state, `1`).Output)
	if !strings.Contains(clean, `"locks":0`) {
		t.Fatalf("a new session is %s", clean)
	}
	for _, sql := range []string{
		"SET search_path = nowhere", "SET ROLE pg_monitor", "SET TIME ZONE 'Asia/Tokyo'", "CREATE TEMP TABLE scratch ()", "SELECT pg_advisory_lock(1)",
		"DECLARE c CURSOR WITH HOLD FOR SELECT 1", "LISTEN news",
	} {
		r.exec(sql)
		r.want("SELECT", state, `1`, clean)
	}
	r.want("SELECT", "SELECT pg_advisory_lock(1), set_config('search_path', 'nowhere', false)", ``, "")
	r.wantFailure(r.run("UPDATE", "SELECT pg_advisory_lock(2), 1 / (random() * 0)::int", ``), retriable, "division by zero")
	r.want("SELECT", state, `1`, clean)
}

func TestPlaceholders(t *testing.T) {
	for sql, want := range map[string]string{
		`a=?AND b IN(?,?)LIMIT?`:              `a= $1 AND b IN( $2 , $3 )LIMIT $4 `,
		`'it''s ?' "a?""?" U&'?' ?`:           `'it''s ?' "a?""?" U&'?'  $1 `,
		`'\', ?, E'\'?', e'\\', ?, name'\',?`: `'\',  $1 , E'\'?', e'\\',  $2 , name'\', $3 `,
		"E'a' -- b\n '\\'?', ?":               "E'a' -- b\n '\\'?',  $1 ",
		"-- ?\r? /* ? /* ? */ ? */, ? --?":    "-- ?\r $1  /* ? /* ? */ ? */,  $2  --?",
		`$$?$$, $a$ $$ ? $a$, a$b$, ?, $é$?`:  `$$?$$, $a$ $$ ? $a$, a$b$,  $1 , $é$?`,
		`d ? 'k', d ?| array[?], d ?& (?)`:    `d ? 'k', d ?| array[ $1 ], d ?& ( $2 )`,
		`SELECT ? ? ?, d @? ?, d ?? c, d ??|`: `SELECT  $1  ?  $2 , d @?  $3 , d ? c, d ?|`,
		`SELECT ?||'a', f = ?|(4), ?&&?`:      `SELECT  $1 ||'a', f =  $2 |(4),  $3 && $4 `,
		`SELECT ? AS a, ? "b", ?::text, 'x`:   `SELECT  $1  AS a,  $2  "b",  $3 ::text, 'x`,
	} {
		if got := rewrite(sql).sql; got != want {
			t.Errorf("%q\n got %q\nwant %q", sql, got, want)
		}
	}
}

func FuzzPlaceholders(f *testing.F) {
	f.Add(`SELECT ?, E'\'', $a$?$a$ /* ? */ ?| ?`)
	f.Fuzz(func(t *testing.T, sql string) {
		if r := rewrite(sql); r.placeholders > strings.Count(sql, "?") || !strings.Contains(sql, "?") && r.sql != sql {
			t.Errorf("%q became %+v", sql, r)
		}
	})
}
