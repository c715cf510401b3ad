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

	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

// The exit codes other than 0.
const (
	ExitFailure = 1
	ExitUsage   = 2
)

type commands struct {
	Serve serveCommand `cmd:"" help:"Run the server."`
	Run   runCommand   `cmd:"" help:"Run one workflow from a file, with no server set up."`

	Validate validateCommand `cmd:"" group:"Definitions:" help:"Check definition files, without a server."`
	Test     testCommand     `cmd:"" group:"Definitions:" help:"Run test files: workflows on mocks, with a clock that skips waits."`
	Apply    applyCommand    `cmd:"" group:"Definitions:" help:"Create or update the definitions in files and folders."`
	Diff     diffCommand     `cmd:"" group:"Definitions:" help:"Show what apply would change. Exits with 1 if anything, and with 2 on an error."`
	Export   exportCommand   `cmd:"" group:"Definitions:" help:"Write a server's definitions to a folder, as YAML."`
	Import   importCommand   `cmd:"" group:"Definitions:" help:"Copy a Conductor server's definitions, or move its open runs."`
	Schema   schemaCommand   `cmd:"" group:"Definitions:" help:"Print the JSON Schema of definition and test files, for editors."`

	Start          startCommand          `cmd:"" group:"Runs:" help:"Start a run and print its id."`
	Get            getCommand            `cmd:"" group:"Runs:" help:"Show a run and its tasks."`
	List           listCommand           `cmd:"" group:"Runs:" help:"List runs, newest first, or definitions."`
	Watch          watchCommand          `cmd:"" group:"Runs:" help:"Show a run's steps until it ends."`
	Explain        explainCommand        `cmd:"" group:"Runs:" help:"Say why a run is not moving."`
	Attention      attentionCommand      `cmd:"" group:"Runs:" help:"List failures, and work that is stuck or late."`
	Dismiss        dismissCommand        `cmd:"" group:"Runs:" help:"Take a concern off that list."`
	Pause          pauseCommand          `cmd:"" group:"Runs:" help:"Keep runs from starting more tasks."`
	Resume         resumeCommand         `cmd:"" group:"Runs:" help:"Let paused runs go on."`
	Cancel         cancelCommand         `cmd:"" group:"Runs:" help:"Wind runs down, undoing their tasks."`
	Terminate      terminateCommand      `cmd:"" group:"Runs:" help:"End runs at once, undoing nothing."`
	Compensate     compensateCommand     `cmd:"" group:"Runs:" help:"Undo what is not yet undone of ended runs."`
	Retry          retryCommand          `cmd:"" group:"Runs:" help:"Try the failed tasks of ended runs again."`
	Restart        restartCommand        `cmd:"" group:"Runs:" help:"Run ended runs again from the start."`
	Rerun          rerunCommand          `cmd:"" group:"Runs:" help:"Run an ended run again from one of its tasks."`
	Upgrade        upgradeCommand        `cmd:"" group:"Runs:" help:"Move a run to another version of its workflow."`
	Skip           skipCommand           `cmd:"" group:"Runs:" help:"Skip a task that has not been reached."`
	ResetCallbacks resetCallbacksCommand `cmd:"" group:"Runs:" help:"Offer the delayed tasks of runs to workers now."`
	Signal         signalCommand         `cmd:"" group:"Runs:" help:"End a task that a run waits on."`
	Files          filesCommands         `cmd:"" group:"Runs:" help:"List, add and download a run's files."`
	Remove         removeCommand         `cmd:"" group:"Runs:" help:"Delete runs for good."`

	Approvals approvalsCommand `cmd:"" group:"Approvals:" help:"List the HUMAN tasks that wait for an answer, oldest first."`
	Approve   approveCommand   `cmd:"" group:"Approvals:" help:"Complete one with your answer."`
	Reject    rejectCommand    `cmd:"" group:"Approvals:" help:"Fail one, with no retry."`

	Agent agentCommands `cmd:"" aliases:"agents" group:"Agents:" help:"Deploy, start and answer agents."`

	Partitions partitionsCommand `cmd:"" group:"Partitions:" help:"List the current run of each workflow and partition."`
	Redo       redoCommand       `cmd:"" group:"Partitions:" help:"Run a partition again, and what is downstream of it."`

	Send    sendCommand     `cmd:"" group:"Signals and skills:" help:"Send a named signal to runs."`
	Skill   skillCommands   `cmd:"" group:"Signals and skills:" help:"Add tasks to a run that is under way."`
	Rollout rolloutCommands `cmd:"" group:"Signals and skills:" help:"Add them to many runs, or upgrade many."`

	Workers workersCommands `cmd:"" group:"Workers:" help:"List, drain and release workers."`

	Providers    providersCommand    `cmd:"" group:"Models:" help:"List the model providers, and say which are configured."`
	Conversation conversationCommand `cmd:"" group:"Models:" help:"Show what a run's chat sends its model, and the reply."`
	Tokens       tokensCommand       `cmd:"" group:"Models:" help:"Sum up tokens by workflow."`

	Webhooks webhooksCommands `cmd:"" aliases:"webhook" group:"Webhooks:" help:"List webhooks and their deliveries, or delete one. Apply makes them."`

	Vectors vectorsCommands `cmd:"" group:"Vectors:" help:"List and delete what the built-in vector store holds."`

	Health healthCommand `cmd:"" help:"Fail unless a server is ready."`
	Bench  benchCommand  `cmd:"" help:"Measure a server under load."`

	Namespaces namespacesCommand `cmd:"" aliases:"namespace" group:"Access:" help:"Make, change and remove namespaces."`
	Login      loginCommand      `cmd:"" group:"Access:" help:"Sign in to a server through its identity provider."`
	Logout     logoutCommand     `cmd:"" group:"Access:" help:"End that sign-in."`
	Whoami     whoamiCommand     `cmd:"" group:"Access:" help:"Show who a server takes you to be."`
	Keys       keysCommand       `cmd:"" group:"Access:" help:"Make, list and revoke access keys."`
	Sessions   sessionsCommand   `cmd:"" group:"Access:" help:"Sign another person out of the console."`

	Backup       backupCommand       `cmd:"" group:"Data:" help:"Write a consistent copy of the store to a file, while servers run."`
	Restore      restoreCommand      `cmd:"" group:"Data:" help:"Fill an empty folder or database from a backup."`
	Migrate      migrateCommand      `cmd:"" group:"Data:" help:"Bring the store to this release's format, or say what that would do."`
	MigrateStore migrateStoreCommand `cmd:"" group:"Data:" help:"Copy a stopped server's SQLite store into PostgreSQL."`
	Rekey        rekeyCommand        `cmd:"" group:"Data:" help:"Move stored secrets to a new secret key, or delete those whose key is lost. Stop the servers first."`

	Completion kongplete.InstallCompletions `cmd:"" help:"Print the lines that turn on completion in your login shell."`
	Version    versionCommand               `cmd:"" help:"Print the version, and which releases it upgrades."`
}

// rewording is a command that talks to a server.
type rewording interface {
	reword(ctx context.Context, err error) error
}

// Main runs the command that args name, until it is done or ctx ends, and returns the exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	forgetEmptyVariables()
	out := terminal.New(stdout, stderr)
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
	err = command.Run()
	if remote, ok := command.Selected().Target.Addr().Interface().(rewording); ok {
		err = remote.reword(ctx, err)
	}
	return finish(err, out)
}

// forgetEmptyVariables makes an empty variable an absent one, as Compose files and unit files mean it.
func forgetEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "ATTACCA_") {
			os.Unsetenv(name)
		}
	}
}
