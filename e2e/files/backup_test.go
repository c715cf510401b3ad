package files

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

func (r rig) command(stdin []byte, args ...string) string {
	r.t.Helper()
	var out, notes bytes.Buffer
	if code := cli.Main(r.t.Context(), args, bytes.NewReader(stdin), &out, &notes); code != 0 {
		r.t.Fatalf("attacca %v exits with %d: %s", args, code, &notes)
	}
	return out.String()
}

// fill writes files of some sizes, and returns what finds them all on another server.
func fill(r rig, namespaces ...string) (check func(rig)) {
	var checks []func(rig)
	for _, namespace := range namespaces {
		if namespace != model.DefaultNamespace {
			r.CreateNamespace(namespace)
		}
		in := r.through(r.In(namespace))
		run := in.open()
		for _, size := range []int{0, chunk, 2*chunk + 1} {
			handle := in.write(run, noise(size))
			checks = append(checks, func(r rig) { r.through(r.In(namespace)).has(run, handle, noise(size)) })
		}
	}
	return func(r rig) {
		for _, check := range checks {
			check(r)
		}
	}
}

// restored backs a server up while it runs, and starts another on what is restored from that.
func (r rig) restored(to place, flags ...string) rig {
	backup := filepath.Join(r.t.TempDir(), "backup")
	r.command(nil, slices.Concat([]string{"backup", backup}, r.storeFlags(), flags)...)
	r.command(nil, append([]string{"restore", backup}, to.storeFlags()...)...)
	return serve(r.t, to)
}

func TestABackupOfAFolderHasItsFiles(t *testing.T) {
	t.Parallel()
	for _, namespaces := range [][]string{{"default"}, {"default", "team"}} {
		r := serve(t, inFolder(t))
		check := fill(r, namespaces...)
		rest, _ := stall(r, r.sdk, r.open())
		copied := r.restored(inFolder(t))
		rest.Close()
		check(copied)
		copied.awaitLeft(3 * len(namespaces))
		if info, err := os.Stat(filepath.Join(copied.config.Data, "attacca.db")); err != nil || info.Size() > chunk {
			t.Errorf("the files are still in the restored database: %v, %v", info, err)
		}
	}
}

func TestFilesMoveBetweenTheStores(t *testing.T) {
	t.Parallel()
	database, r := inPostgres(t), serve(t, inFolder(t))
	check := fill(r, "default", "team")
	r.stop()
	r.command(nil, "migrate-store", "--data", r.config.Data, "--db", database.config.DB)
	r = serve(t, database)
	check(r)
	r = r.restored(inFolder(t))
	check(r)
	check(r.restored(inPostgres(t)))
}

func TestTheCommands(t *testing.T) {
	t.Parallel()
	r := serve(t, inFolder(t))
	run, saved := r.open(), filepath.Join(t.TempDir(), "saved.json")
	first := strings.TrimSpace(r.command(noise(chunk), "files", "put", run, "-", "--server", r.URL))
	r.command(nil, "files", "get", run, first, saved, "--server", r.URL)
	second := strings.TrimSpace(r.command(nil, "files", "put", run, saved, "--server", r.URL))
	if got := r.command(nil, "files", "get", run, second, "-", "--server", r.URL); got != string(noise(chunk)) {
		t.Errorf("%d other bytes came back", len(got))
	}
	if list := r.command(nil, "files", run, "--server", r.URL); !strings.Contains(list, first) || !strings.Contains(list, second+"  saved.json  524288  application/json") {
		t.Errorf("the list is\n%s", list)
	}
}

func TestABackupMakesNothingInTheFolderOfFiles(t *testing.T) {
	t.Parallel()
	r := serve(t, inFolder(t))
	r.write(r.open(), noise(3))
	list := func() []string {
		names, err := filepath.Glob(filepath.Join(r.config.Data, "files", "*"))
		r.ok(err)
		return names
	}
	before := list()
	r.command(nil, "backup", filepath.Join(t.TempDir(), "backup"), "--data", r.config.Data)
	if after := list(); !slices.Equal(before, after) {
		t.Errorf("the folder had %q and has %q, which the server's user may be unable to open", before, after)
	}
}

func TestARestoreRefusesTheFilesOfAnEarlierStore(t *testing.T) {
	t.Parallel()
	r, backup := serve(t, inFolder(t)), filepath.Join(t.TempDir(), "backup")
	run := r.open()
	handle := r.write(run, noise(3))
	earlier := onlyFile(r)
	r.command(nil, "backup", backup, "--data", r.config.Data)
	r.write(run, noise(4))
	r.stop()
	databases, _ := filepath.Glob(filepath.Join(r.config.Data, "attacca.db*"))
	for _, name := range databases {
		r.ok(os.Remove(name))
	}
	var notes bytes.Buffer
	if code := cli.Main(t.Context(), []string{"restore", backup, "--data", r.config.Data}, nil, io.Discard, &notes); code == 0 || !strings.Contains(notes.String(), "already has data") {
		t.Fatalf("the restore exits with %d: %s", code, &notes)
	}
	for _, name := range r.left() {
		if name != earlier {
			r.ok(os.Remove(name))
		}
	}
	r.command(nil, "restore", backup, "--data", r.config.Data)
	serve(t, r.place).has(run, handle, noise(3))
}
