package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// ending stands in for a test, and notes how it was ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Skip(reason ...any) {
	e.how = "skipped: " + fmt.Sprint(reason...)
	runtime.Goexit()
}

func (e *ending) Fatalf(format string, args ...any) {
	e.how = "failed: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func endOf(t *testing.T, test func(testing.TB)) string {
	e, done := &ending{TB: t, how: "ran"}, make(chan struct{})
	go func() {
		defer close(done)
		test(e)
	}()
	<-done
	return e.how
}

func TestAMissingPartIsAnnouncedOnceOrFailsWhenStrict(t *testing.T) {
	const variable = "ATTACCA_TEST_PG_BIN"
	const advice = "set " + variable + " to the folder of PostgreSQL's programs"
	announced.Clear()
	terminal = filepath.Join(t.TempDir(), "terminal")
	if err := os.WriteFile(terminal, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ value, strict, want string }{
		{"", "", "skipped: " + advice},
		{"", "0", "skipped: " + advice},
		{"", "1", "failed: ATTACCA_TEST_STRICT forbids a skip: " + advice},
		{"/usr/bin", "1", "ran"},
	} {
		t.Setenv(variable, c.value)
		t.Setenv("ATTACCA_TEST_STRICT", c.strict)
		if got := endOf(t, func(t testing.TB) { Need(t, variable) }); got != c.want {
			t.Errorf("with %+v, the test %s", c, got)
		}
	}
	shown, err := os.ReadFile(terminal)
	want := "SKIP\tgithub.com/attacca-engine/attacca/internal/base/testenv\t" + t.Name() + " and any like it: " + advice + "\n"
	if err != nil || string(shown) != want {
		t.Errorf("the terminal shows %q (%v), want %q", shown, err, want)
	}
}

func TestNoTestSkipsInSilence(t *testing.T) {
	bare := regexp.MustCompile(`\b(t|b|f|tb)\.Skip\(|\.Skip(f|Now)\(`)
	repository := os.DirFS("../../..")
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "internal/base/testenv" || entry.Name() == "node_modules" || name == ".git" && entry.IsDir():
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go"):
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if bare.Match(source) {
			t.Errorf("%s skips a test by itself: call testenv.Need, testenv.Missing or testenv.Skip", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
