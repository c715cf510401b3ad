package jdbc

import (
	"errors"
	"net"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// startMySQL starts the mysqld on the PATH, which may be MariaDB's, and returns its address.
func startMySQL(t *testing.T, certFile, keyFile string) (address string, isMariaDB bool) {
	version, err := exec.Command("mysqld", "--no-defaults", "--version").Output()
	if err != nil {
		testenv.Missing(t, "put mysqld on the PATH, as Debian's mariadb-server-core does")
	}
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	folder, address, isMariaDB := t.TempDir(), harness.FreeAddress(t), strings.Contains(string(version), "MariaDB")
	flags := []string{
		"--no-defaults", "--datadir=" + filepath.Join(folder, "data"), "--tmpdir=" + folder, "--user=" + me.Username,
		"--loose-innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--skip-log-bin", "--performance-schema=off",
	}
	install := exec.Command("mysqld", append(flags, "--initialize-insecure")...)
	if isMariaDB {
		install = exec.Command("mariadb-install-db", append(flags, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	}
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	host, port, _ := net.SplitHostPort(address)
	flags = append(flags, "--ssl-cert="+certFile, "--ssl-key="+keyFile)
	server := harness.Spawn(t, exec.Command("mysqld", append(flags, "--bind-address="+host, "--port="+port, "--socket=", "--loose-mysqlx=off")...))
	root := newRig(t, "mysql://root@"+address, limit.Limits{})
	harness.Eventually(t, func() error {
		if !server.Running() {
			t.Fatal(server.Log())
		}
		if result := root.run("SELECT", "SELECT 1", ``); result.Failed {
			return errors.New(result.Reason)
		}
		return nil
	})
	root.exec("CREATE DATABASE shop CHARACTER SET utf8mb4", "CREATE USER app IDENTIFIED BY 'made/up@1'", "GRANT ALL ON *.* TO app")
	return address, isMariaDB
}

func TestOnMySQL(t *testing.T) {
	t.Parallel()
	_, certFile, keyFile := certificate(t)
	address, isMariaDB := startMySQL(t, certFile, keyFile)
	database := "mysql://app:made%2Fup%401@" + address + "/shop?sslMode=DISABLED"
	testAnyDatabase(t, database, dialect{
		millions: "SELECT 1 FROM information_schema.collations a, information_schema.collations b, information_schema.collations c",
		sleep:    "SELECT BENCHMARK(100000000000, HEX(RAND()))", // unlike SLEEP, it does not notice that its client has gone
		sleepers: "SELECT count(*) AS n FROM information_schema.processlist WHERE info LIKE 'SELECT BENCHMARK%'",
	})
	jdbcURL := "jdbc:mysql://" + address + "/shop?user=app&password=made%2Fup%401&serverTimezone=UTC"
	t.Run("values", func(t *testing.T) {
		r := newRig(t, jdbcURL, limit.Limits{})
		r.exec(`CREATE TABLE kinds (id INT AUTO_INCREMENT PRIMARY KEY, a BIGINT UNSIGNED, b DECIMAL(40, 12), c DOUBLE, d FLOAT, e BOOL, f DATETIME(6), g TIMESTAMP NULL,
			h TIME, i BLOB, j JSON, k BIT(10), l ENUM('x'), m DECIMAL(6, 2) ZEROFILL, n TEXT COLLATE utf8mb4_bin) AUTO_INCREMENT = 7`)
		r.want("UPDATE", "INSERT INTO kinds VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, FROM_BASE64(?), ?, 513, ?, ?, ?)",
			`18446744073709551615,12345678901234567890.123456789012,1e300,0.1,true,"2026-01-31T09:30:00.5","2026-01-31T09:30:00","09:30:00","AP8n",{"a":[1]},"x",1.5,"é"`,
			`{"update_count":1,"last_insert_id":7}`)
		document := `{"a":[1]}`
		if isMariaDB {
			document = `"{\"a\":[1]}"`
		}
		r.wantRows("SELECT * FROM kinds WHERE e = ?", `true`, `{"id":7,"a":18446744073709551615,"b":12345678901234567890.123456789012,"c":1e+300,"d":0.1,"e":1,`+
			`"f":"2026-01-31T09:30:00.5","g":"2026-01-31T09:30:00","h":"09:30:00","i":"AP8n","j":`+document+`,"k":513,"l":"x","m":1.50,"n":"é"}`)
		r.wantRows("SELECT id FROM kinds WHERE b = ?", `12345678901234567890.123456789013`, ``)
		if isMariaDB {
			r.want("UPDATE", "DELETE FROM kinds RETURNING id", ``, `{"result":[{"id":7}],"update_count":1}`)
		}
	})
	t.Run("sessions", func(t *testing.T) {
		r := newRig(t, jdbcURL+"&maximumPoolSize=1", limit.Limits{})
		r.exec("SET @left = 1", "CREATE TEMPORARY TABLE scratch (a INT)", "CREATE TEMPORARY TABLE scratch (a INT)")
		r.wantRows("SELECT @left AS v, LAST_INSERT_ID() AS id", ``, `{"v":null,"id":0}`)
	})
	t.Run("a SELECT writes nothing", func(t *testing.T) {
		r := newRig(t, jdbcURL, limit.Limits{})
		r.exec("CREATE TABLE plain (a INT) ENGINE = MyISAM")
		r.wantFailure(r.run("SELECT", "SELECT 1 INTO/**/OUTFILE '"+t.TempDir()+"/out'", ``), terminal, "cannot write INTO OUTFILE")
		for _, sql := range []string{"/*! DROP TABLE plain -- */ SELECT\n", "/*M! DROP TABLE plain */ SELECT", "/**/ DROP TABLE plain /**/ SELECT", "#\nDROP TABLE plain"} {
			r.wantFailure(r.run("SELECT", sql, ``), terminal, "must begin with")
		}
		r.wantRows("# a\n/**/ /*M*/ /* b **/ -- c\nSELECT a FROM plain", ``, ``)
	})
	t.Run("a statement whose task has moved on says whether it is undone", func(t *testing.T) {
		r := newRig(t, jdbcURL, limit.Limits{})
		r.exec("CREATE TABLE undone (a INT)", "CREATE TABLE lasting (a INT) ENGINE = MyISAM")
		for sql, how := range map[string]string{"INSERT INTO undone VALUES (1)": retriable, "INSERT INTO lasting VALUES (1)": terminal, "CREATE TABLE made (a INT)": terminal} {
			attempt, asked := r, 0
			attempt.held = func() (bool, error) {
				asked++
				return asked == 1, nil
			}
			r.wantFailure(attempt.run("UPDATE", sql, ``), how, "its task had moved on")
		}
		r.wantRows("SELECT a FROM undone", ``, ``)
	})
	t.Run("no reason has the password", func(t *testing.T) {
		r := newRig(t, "mysql://made-up:made-up@"+address, limit.Limits{})
		result := r.run("SELECT", "SELECT 1", ``)
		if r.wantFailure(result, retriable, "cannot connect to db"); strings.Contains(result.Reason, "made-up") {
			t.Error(result.Reason)
		}
	})
	t.Run("TLS", func(t *testing.T) { testTLSToMySQL(t, jdbcURL, certFile) })
}
