// Package harness runs the real attacca binary for end-to-end tests: nodes that can be killed,
// frozen and restarted, a client for their API, and a proxy that spreads requests over them.
//
// A package that uses it calls [Main] from its TestMain. Whatever a test starts ends with that test.
package harness

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait for something that must happen. It is long because it only has to
// end a failing test: a passing one never waits it out, however loaded the machine.
const Patience = 2 * time.Minute

const module = "github.com/attacca-engine/attacca"

var buildDir string

// Main runs a package's tests and then removes the binary built for them.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "attacca-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir) //nolint:errcheck // a temporary folder
	// Without PostgreSQL the tests that are left mostly wait, so more can run than there are cores. A typed -parallel still wins.
	if os.Getenv("ATTACCA_TEST_POSTGRES") == "" {
		_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))) // the flag takes any number
	}
	m.Run()
}

// Binary returns the path of the attacca binary: ATTACCA_TEST_BINARY, or else one built from this
// checkout, once per test process.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("ATTACCA_TEST_BINARY"); path != "" {
		_, err := os.Stat(path)
		return path, err
	}
	return build("cmd/attacca")
})

func build(folder string) (string, error) {
	if buildDir == "" {
		return "", fmt.Errorf("call harness.Main from TestMain")
	}
	if err := dependOnSources(); err != nil {
		return "", err
	}
	// Unlike go build, go run caches what it links, so one package links it for all. Here it runs `cp BINARY buildDir`.
	cmd := exec.Command("go", "run", "-buildvcs=false", "-exec", "cp", module+"/"+folder, buildDir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", folder, err, output)
	}
	return exec.LookPath(filepath.Join(buildDir, filepath.Base(folder)))
}

// dependOnSources lists every folder of the module. The go command's cache of test results sees
// only what the test process itself opens, and would otherwise replay a pass for a changed server.
func dependOnSources() error {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
}

// Eventually calls check until it returns nil, and fails the test with its last error after [Patience].
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Patience, err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
