package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// teams is a server whose namespaces default, a and b each have what inFlight leaves.
type teams struct {
	*node
	ids map[string]string
	key string
}

func newTeams(t *testing.T) teams {
	n, id, key := inFlight(t)
	all := teams{n, map[string]string{"default": id}, key}
	for _, name := range []string{"a", "b"} {
		n.call("namespaces", "create", name, "--retain=9d").exits(0)
		own := n.in(name)
		own.apply(twoWaits)
		own.secret(http.MethodPut, 1234)
		all.ids[name] = own.start("waits")
		own.call("signal", all.ids[name], "--output", `{"n": 2}`).exits(0)
	}
	return all
}

func (all teams) areTakenOverBy(n *node, names ...string) {
	n.t.Helper()
	for _, name := range names {
		n.in(name).takesOver(all.ids[name])
	}
}

func TestABackupHasEveryNamespace(t *testing.T) {
	old := newTeams(t)
	file, data := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	t.Setenv("ATTACCA_NAMESPACE", "a")
	launch(t, "backup", file, "--data", old.data).exits(0, `^Namespaces: default, a, b\.$`)
	launch(t, "restore", file, "--data", data).exits(0, `^Namespaces: default, a, b\.$`)
	launch(t, "restore", file, "--data", data).exits(cli.ExitFailure, `empty folder`)
	launch(t, "rekey", "--data", data, "--secret-key", "new", "--old-key", old.key).exits(0, `Encrypted 1 .* namespace a`, `Encrypted 1 .* namespace b`)
	moved := serveFrom(t, data, "--secret-key", "new")
	old.areTakenOverBy(moved, "default", "a", "b")
	moved.call("namespaces", "get", "b").exits(0, `^b +9d`)

	whole, err := os.ReadFile(file)
	equal(t, "reading the backup", err, nil)
	whole[len(whole)*3/4] ^= 1
	empty := t.TempDir()
	launch(t, "restore", write(t, "altered", string(whole)), "--data", empty).exits(cli.ExitFailure, `is damaged`)
	left, _ := os.ReadDir(empty)
	equal(t, "the files that a damaged backup left", len(left), 0)
}

func TestOneNamespaceIsRestoredIntoARunningServer(t *testing.T) {
	t.Parallel()
	old := newTeams(t)
	file := filepath.Join(t.TempDir(), "backup")
	launch(t, "backup", file, "--data", old.data, "--namespace=c").exits(cli.ExitFailure, `no namespace "c", only a, b, default`)
	launch(t, "backup", file, "--data", old.data, "--namespace=a").exits(0, `^Namespaces: a\.$`)
	launch(t, "restore", file, "--data", old.data).exits(cli.ExitFailure, `namespace a: it exists there already`)

	other := serve(t, "--secret-key", old.key)
	launch(t, "restore", file, "--data", other.data).exits(0)
	old.areTakenOverBy(other, "a")
	other.call("get", old.ids["default"]).exits(cli.ExitFailure)
}

func TestALostStoreIsNotLeftOutSilently(t *testing.T) {
	t.Parallel()
	old := newTeams(t)
	old.stop()
	earlier, later := filepath.Join(t.TempDir(), "earlier"), filepath.Join(t.TempDir(), "later")
	launch(t, "backup", earlier, "--data", old.data).exits(0)
	folders, _ := filepath.Glob(filepath.Join(old.data, "namespaces", "a_*"))
	equal(t, "removing a's folder", os.RemoveAll(folders[0]), nil)

	launch(t, "backup", later, "--data", old.data).exits(cli.ExitFailure, `not whole`, `namespace a is left out`)
	launch(t, "restore", later, "--data", t.TempDir()).exits(0, `^Namespaces: default, b\.$`, `--namespace a,`)
	launch(t, "restore", later, "--data", t.TempDir(), "--namespace=default").exits(0, `--namespace a,b,`)

	launch(t, "restore", earlier, "--data", old.data, "--namespace=a").exits(0)
	old.areTakenOverBy(serveFrom(t, old.data), "default", "a", "b")
}

func TestNamespacesMoveToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	db := pgtest.URL(t)
	old := newTeams(t)
	old.stop()
	launch(t, "migrate-store", "--data", old.data, "--db", db, "--namespace=default,a").exits(0, `--namespace b,`)
	launch(t, "migrate-store", "--data", old.data, "--db", db, "--namespace=b").exits(0, `move these out of it.*namespaces.b_`)

	file, data := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	launch(t, "backup", file, "--db", db).exits(0, `^Namespaces: default, a, b\.$`)
	launch(t, "restore", file, "--data", data).exits(0)
	old.areTakenOverBy(serveFrom(t, data, "--secret-key", old.key), "default", "a", "b")
	old.areTakenOverBy(serve(t, "--db", db, "--secret-key", old.key), "default", "a", "b")
}
