package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// secret makes a request about one stored secret.
func (n *node) secret(method string, body any) string {
	n.t.Helper()
	return n.request(method, body, "secrets", "pin")
}

func (n *node) request(method string, body any, path ...string) string {
	n.t.Helper()
	client, err := connect.To(n.url)
	if err != nil {
		n.t.Fatal(err)
	}
	defer client.Close()
	reply, err := client.Send(n.t.Context(), connect.Request{Method: method, Path: path, Body: body})
	if err != nil {
		n.t.Fatal(err)
	}
	return string(reply)
}

// inFlight returns a server with a secret and a run that is half done, the run's id, and the key to the secret.
func inFlight(t *testing.T) (n *node, id, key string) {
	t.Helper()
	n = serve(t)
	n.apply(twoWaits)
	n.secret(http.MethodPut, 1234)
	id = n.start("waits")
	n.call("signal", id, "--output", `{"n": 2}`).exits(0)
	line, err := os.ReadFile(filepath.Join(n.data, "secret.key"))
	if err != nil {
		t.Fatal(err)
	}
	return n, id, strings.TrimSpace(string(line))
}

// takesOver checks that n has what inFlight left.
func (n *node) takesOver(id string) {
	n.t.Helper()
	n.call("signal", id).exits(0)
	n.call("watch", id).exits(0, `"a": 2`)
	equal(n.t, "the secret", n.secret(http.MethodGet, nil), "1234")
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	old, id, key := inFlight(t)
	file, data := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "new")
	config := write(t, "attacca.yaml", "listen: :1\ndata: '"+old.data+"'")
	launch(t, "backup", file, "--config", config).exits(0, `^backing up: 100%`, `not in the backup: keep `+regexp.QuoteMeta(filepath.Join(old.data, "secret.key")))
	launch(t, "backup", file, "--data", old.data).exits(cli.ExitFailure, regexp.QuoteMeta(file))

	config = write(t, "attacca.yaml", "db: loses to a typed --data")
	launch(t, "restore", file, "--data", data, "--config", config).exits(0, `^restoring: 100%`, `copy the old secret.key`)
	launch(t, "restore", file, "--data", data).exits(cli.ExitFailure, `empty folder`)
	serveFrom(t, data, "--secret-key", key).takesOver(id)
}

func TestAServerRefusesAStoreWhoseKeyItLacks(t *testing.T) {
	t.Parallel()
	old, id, key := inFlight(t)
	file, data := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	launch(t, "backup", file, "--data", old.data).exits(0)
	launch(t, "restore", file, "--data", data).exits(0)
	refused := func(flags ...string) {
		t.Helper()
		launch(t, append([]string{"serve", "--listen=127.0.0.1:0", "--data", data}, flags...)...).
			exits(cli.ExitFailure, `no key to \(pin\).*--secret-key.*attacca rekey --forget`)
	}
	refused()
	refused("--secret-key", "new")
	if _, err := os.Stat(filepath.Join(data, "secret.key")); err == nil {
		t.Error("a refused start made a key")
	}

	launch(t, "rekey", "--data", data, "--secret-key", "new", "--old-key", "typo").exits(cli.ExitFailure, `neither key decrypts pin`)
	launch(t, "rekey", "--data", data, "--secret-key", "new", "--old-key", key).exits(0, `Encrypted 1 `)
	refused("--secret-key", key)
	moved := serveFrom(t, data, "--secret-key", "new")
	moved.takesOver(id)
	signing := moved.request(http.MethodGet, nil, "admin", "webhook-secret")
	moved.stop()

	launch(t, "rekey", "--data", data, "--secret-key", "newer", "--old-key", "new").exits(0, `Encrypted 2 `)
	moved = serveFrom(t, data, "--secret-key", "newer")
	equal(t, "the signing key", moved.request(http.MethodGet, nil, "admin", "webhook-secret"), signing)
	moved.stop()

	launch(t, "rekey", "--data", data, "--forget").exits(0, `Deleted: pin, webhook signing key`)
	serveFrom(t, data).get(id)
}

func TestDataCommandsNeedAStore(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "backup")
	launch(t, "backup", file, "--data", t.TempDir()).exits(cli.ExitFailure, `holds no Attacca data`)
	launch(t, "backup", file, "--data", "a", "--db", "b").exits(cli.ExitUsage, `give --data or --db, not both`)
	launch(t, "restore", write(t, "notes", "not a backup"), "--data", t.TempDir()).exits(cli.ExitFailure, `not an Attacca backup`)
	launch(t, "migrate-store", "--data", t.TempDir()).exits(cli.ExitUsage, `--db must name`)
}

func TestMigrateStoreThenBackUpPostgreSQL(t *testing.T) {
	t.Parallel()
	migrated, restored := pgtest.URL(t), pgtest.URL(t)
	old, id, key := inFlight(t)
	launch(t, "migrate-store", "--data", old.data, "--db", migrated).exits(cli.ExitFailure) // its server still runs
	old.stop()
	launch(t, "migrate-store", "--data", old.data, "--db", migrated).exits(0, `^copying: 100%`, `secret.key as --secret-key`)

	file := filepath.Join(t.TempDir(), "backup")
	launch(t, "backup", file, "--db", migrated).exits(0, `^Backed up postgres(ql)?://[^@]+ to `, `keep the server's --secret-key`)
	launch(t, "restore", file, "--db", restored).exits(0, `the same --secret-key`)
	for _, db := range []string{migrated, restored} {
		serve(t, "--db", db, "--secret-key", key).takesOver(id)
	}
}
