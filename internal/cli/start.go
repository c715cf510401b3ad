package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type startCommand struct {
	Name                string                    `arg:"" help:"The workflow's name."`
	Version             *int                      `placeholder:"N" help:"Its version, if not the latest."`
	Input               string                    `placeholder:"JSON|@FILE" help:"The run's input."`
	CorrelationID       string                    `placeholder:"ID" help:"An id of your own to find the run by."`
	Partition           string                    `placeholder:"TEXT" help:"The slice of data that the run is about, such as 2026-03-01."`
	Priority            int                       `placeholder:"N" help:"From 0 to 99; higher goes first."`
	FairnessKey         string                    `placeholder:"KEY" help:"Runs with the same key share one turn in each queue."`
	Domain              map[string]string         `mapsep:"none" placeholder:"TASK=DOMAIN" help:"Queue a task type, or *, in a domain."`
	Label               map[string]string         `mapsep:"none" placeholder:"KEY=VALUE" help:"Give the run a label."`
	IdempotencyKey      string                    `placeholder:"KEY" help:"Start no second run with this key."`
	IdempotencyStrategy model.IdempotencyStrategy `enum:"FAIL,RETURN_EXISTING,FAIL_ON_RUNNING" default:"FAIL" help:"What a used key does: ${enum}."`
	Watch               bool                      `help:"Show the run's steps until it ends."`
	Timeout             time.Duration             `type:"duration" placeholder:"TIME" help:"With --watch, stop watching after this long."`
	target
}

func (c *startCommand) Validate() error {
	if c.Timeout > 0 && !c.Watch {
		return errors.New("--timeout needs --watch")
	}
	return nil
}

func (c *startCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	input, err := document.Payload("--input", c.Input, stdin)
	if err != nil {
		return err
	}
	id, err := startRun(ctx, &c.Server, model.StartWorkflowRequest{
		Name: c.Name, Version: c.Version, Input: input, CorrelationID: optional(c.CorrelationID), Priority: c.Priority,
		TaskToDomain: c.Domain, IdempotencyKey: c.IdempotencyKey, IdempotencyStrategy: c.IdempotencyStrategy, Labels: c.Label,
		FairnessKey: c.FairnessKey, Partition: c.Partition,
	})
	switch {
	case err != nil:
		return err
	case c.Watch:
		out.Note("started %s", id)
		return watch(ctx, &c.Server, out, id, c.Timeout, c.JSON)
	case c.JSON:
		out.JSON(map[string]string{"workflowId": id})
	default:
		out.Line("%s", id)
	}
	return nil
}

func startRun(ctx context.Context, server *connect.Server, request model.StartWorkflowRequest) (string, error) {
	id, err := server.Send(ctx, connect.Request{Method: http.MethodPost, Path: []string{"workflow"}, Body: request})
	return string(id), err
}
