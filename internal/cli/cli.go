// Package cli is the attacca command: it reads the arguments and runs one subcommand.
// The subcommands that only talk to a server are in package remote.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/internal/cli/remote"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/server"
)

// The exit codes other than 0.
const (
	ExitFailure = 1
	ExitUsage   = 2
)

type commands struct {
	Serve serveCommand `cmd:"" help:"Run the server."`
	Run   runCommand   `cmd:"" help:"Run one workflow from a file, with no server set up."`
	remote.Commands

	Keys keysCommand `cmd:"" group:"Access:" help:"Make, list and revoke access keys."`

	Backup       backupCommand       `cmd:"" group:"Data:" help:"Write a consistent copy of the store to a file, while servers run."`
	Restore      restoreCommand      `cmd:"" group:"Data:" help:"Fill an empty folder or database from a backup."`
	MigrateStore migrateStoreCommand `cmd:"" group:"Data:" help:"Copy a stopped server's SQLite store into PostgreSQL."`
	Rekey        rekeyCommand        `cmd:"" group:"Data:" help:"Move stored secrets to a new secret key, or delete those whose key is lost. Stop the servers first."`

	Completion kongplete.InstallCompletions `cmd:"" help:"Print the lines that turn on completion in your login shell."`
	Version    versionCommand               `cmd:"" help:"Print the version."`
}

// Main runs the command that args name, until it is done or ctx ends, and returns the exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	forgetEmptyVariables()
	out := console.New(stdout, stderr)
	answered := false // by the help or by a completion
	parser := settings.NewParser(&commands{},
		kong.Name("attacca"),
		kong.Description("A durable workflow orchestrator that runs Conductor's definitions, workers and SDKs."),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(stdin, (*io.Reader)(nil)),
		kong.IgnoreFields(`\.Uninstall$`), // a flag of the completion command that does nothing
		kong.Bind(out),
		kong.PostBuild(placeLogFlags),
	)
	kongplete.Complete(parser,
		kongplete.WithPredictor("file", complete.PredictFiles("*")),
		kongplete.WithPredictor("folder", complete.PredictDirs("*")),
	)
	if answered {
		return 0
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	if err != nil {
		out.Fail(errors.Unwrap(err))
		return ExitUsage
	}
	if err := errors.Join(command.Run(), out.Err()); err != nil {
		out.Fail(err)
		return ExitFailure
	}
	return 0
}

// forgetEmptyVariables makes an empty variable an absent one, as Compose files and unit files mean it.
func forgetEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "ATTACCA_") {
			os.Unsetenv(name)
		}
	}
}

type versionCommand struct{}

func (versionCommand) Run(out *console.Console) error {
	out.Line("attacca %s", server.Version())
	return nil
}
