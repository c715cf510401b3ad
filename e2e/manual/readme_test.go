package manual

import (
	"io/fs"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var (
	example = regexp.MustCompile("(?s)```yaml\n(.*?)```.*?```console\n\\$ go run ./cmd/attacca run (\\S+) --input '(.*?)'\n(.*?)```")
	// timing matches what depends on the machine's speed: durations, and the note of a wait that was seen in progress.
	timing = regexp.MustCompile(`(?m) +[\d.]+m?s\b|^\w+ waits for .*\n`)
)

func TestTheReadmesExampleRunsAsShown(t *testing.T) {
	match := example.FindStringSubmatch(read(t, ".md")["README.md"])
	if match == nil {
		t.Fatal("README.md shows no definition with a command that runs it")
	}
	definition, file, input, shown := match[1], match[2], match[3], match[4]
	if text, err := fs.ReadFile(repository, file); err != nil || string(text) != definition {
		t.Errorf("README.md shows another definition than %s (%v)", file, err)
	}
	run := exec.CommandContext(t.Context(), harness.Binary(t), "run", file, "--input", input)
	run.Dir = "../.."
	var printed strings.Builder
	run.Stdout, run.Stderr = &printed, &printed
	if err := run.Run(); err != nil || timing.ReplaceAllString(printed.String(), "") != timing.ReplaceAllString(shown, "") {
		t.Errorf("the command printed (%v)\n%s\nbut README.md shows\n%s", err, &printed, shown)
	}
}
