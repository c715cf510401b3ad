// Package remote holds the commands that work on definitions and on a running server's runs.
//
// A command's Run takes a context.Context, an io.Reader for standard input and a *console.Console, which the caller binds.
package remote

import "github.com/attacca-engine/attacca/internal/cli/api"

// Commands is embedded in the root of a kong grammar.
type Commands struct {
	Validate validateCommand `cmd:"" group:"Definitions:" help:"Check definition files, without a server."`
	Apply    applyCommand    `cmd:"" group:"Definitions:" help:"Create or update the definitions in files and folders."`
	Import   importCommand   `cmd:"" group:"Definitions:" help:"Copy a Conductor server's definitions, and report what differs."`

	Start          startCommand          `cmd:"" group:"Runs:" help:"Start a run and print its id."`
	Get            getCommand            `cmd:"" group:"Runs:" help:"Show a run and its tasks."`
	List           listCommand           `cmd:"" group:"Runs:" help:"List runs, newest first, or definitions."`
	Watch          watchCommand          `cmd:"" group:"Runs:" help:"Show a run's steps until it ends."`
	Explain        explainCommand        `cmd:"" group:"Runs:" help:"Say why a run is not moving."`
	Attention      attentionCommand      `cmd:"" group:"Runs:" help:"List failures, and work that is stuck or late."`
	Dismiss        dismissCommand        `cmd:"" group:"Runs:" help:"Take a concern off that list."`
	Pause          pauseCommand          `cmd:"" group:"Runs:" help:"Keep runs from starting more tasks."`
	Resume         resumeCommand         `cmd:"" group:"Runs:" help:"Let paused runs go on."`
	Terminate      terminateCommand      `cmd:"" group:"Runs:" help:"End runs and cancel their open tasks."`
	Retry          retryCommand          `cmd:"" group:"Runs:" help:"Try the failed tasks of ended runs again."`
	Restart        restartCommand        `cmd:"" group:"Runs:" help:"Run ended runs again from the start."`
	Rerun          rerunCommand          `cmd:"" group:"Runs:" help:"Run an ended run again from one of its tasks."`
	Skip           skipCommand           `cmd:"" group:"Runs:" help:"Skip a task that has not been reached."`
	ResetCallbacks resetCallbacksCommand `cmd:"" group:"Runs:" help:"Offer the delayed tasks of runs to workers now."`
	Signal         signalCommand         `cmd:"" group:"Runs:" help:"End a task that a run waits on."`
	Remove         removeCommand         `cmd:"" group:"Runs:" help:"Delete runs for good."`

	Send    sendCommand     `cmd:"" group:"Signals and skills:" help:"Send a named signal to runs."`
	Skill   skillCommands   `cmd:"" group:"Signals and skills:" help:"Add tasks to a run that is under way."`
	Rollout rolloutCommands `cmd:"" group:"Signals and skills:" help:"Add them to many runs."`

	Bench benchCommand `cmd:"" help:"Measure a server under load."`
}

// Target is the flags of every command that talks to a server.
type Target struct {
	Server api.Client `env:"ATTACCA_SERVER" default:"http://127.0.0.1:8080" help:"The server's address, with or without /api."`
	Credentials
	JSON bool `help:"Print JSON."`
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
