package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
)

func TestHelpAndUsage(t *testing.T) {
	t.Parallel()
	launch(t).exits(0, `^Usage: attacca <command>`, `^  reset-callbacks +\w`)
	launch(t, "start", "--help").exits(0, `--idempotency-key`)
	launch(t, "version").exits(0, `^attacca \S+`)
	launch(t, "aply").exits(cli.ExitUsage, `did you mean "apply"`)
	launch(t, "get").exits(cli.ExitUsage, `expected "<id>"`)
	launch(t, "get", "1", "--server", "ftp://host").exits(cli.ExitUsage, `--server: the server's address must look like`)
	launch(t, "serve", "--retain", "30").exits(cli.ExitUsage, `--retain: expected a length of time`)
	launch(t, "serve", "--config", write(t, "attacca.yaml", "\nport: 1\n")).exits(cli.ExitUsage, `attacca.yaml:2:1: port: unknown setting`)
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{"attacca term": "terminate\n", "attacca apply --dry": "--dry-run\n", "attacca serve --log-format j": "json\n"} {
		t.Setenv("COMP_LINE", line)
		equal(t, line, launch(t).exits(0).output(), want)
	}
}

func TestVariables(t *testing.T) {
	t.Setenv("ATTACCA_NO_AUTH", "")
	t.Setenv("ATTACCA_RETAIN", "")
	n := serve(t)
	t.Setenv("ATTACCA_SERVER", n.url+"/api/")
	t.Setenv("ATTACCA_RETAIN", "not a setting of list")
	launch(t, "list").exits(0, `^ID +WORKFLOW`)
}

func TestServeKeepsItsFolder(t *testing.T) {
	t.Parallel()
	first := serve(t)
	first.apply("name: kept")
	launch(t, "serve", "--listen=127.0.0.1:0", "--data", first.data).exits(cli.ExitFailure, `^attacca: .+`)
	first.stop()
	equal(t, "standard output", first.stdout.String(), "Attacca is listening on "+first.url+"\n")
	serveFrom(t, first.data).call("list", "tasks").exits(0, `^kept +3 +none`)
}
