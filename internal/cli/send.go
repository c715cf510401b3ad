package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type sendCommand struct {
	Name          string `arg:"" help:"The signal's name."`
	To            string `placeholder:"ID" xor:"target" required:"" help:"The run's id."`
	CorrelationID string `placeholder:"ID" xor:"target" required:"" help:"Or else every open run with this correlation id."`
	Workflow      string `placeholder:"NAME" nonempty:"" help:"With --correlation-id, only the runs of this workflow."`
	Payload       string `placeholder:"JSON|@FILE" help:"The signal's payload."`
	ID            string `help:"An id of your own, so that a run takes the signal once."`
	Start         bool   `help:"Start a run of --workflow if none is open."`
	Input         string `placeholder:"JSON|@FILE" help:"With --start, that run's input."`
	target
}

func (c *sendCommand) Validate() error {
	switch {
	case c.Workflow != "" && c.CorrelationID == "":
		return errors.New("--workflow needs --correlation-id")
	case c.Start && c.Workflow == "":
		return errors.New("--start needs --workflow")
	case c.Input != "" && !c.Start:
		return errors.New("--input needs --start")
	}
	return nil
}

func (c *sendCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	payload, badPayload := document.Payload("--payload", c.Payload, stdin)
	input, badInput := document.Payload("--input", c.Input, stdin)
	if err := errors.Join(badPayload, badInput); err != nil {
		return err
	}
	signal := model.Signal{
		RunTarget: model.RunTarget{WorkflowID: c.To, CorrelationID: c.CorrelationID, WorkflowName: c.Workflow}, Name: c.Name, ID: c.ID, Payload: payload,
	}
	if c.Start {
		signal.Start = &model.StartWorkflowRequest{Name: c.Workflow, Input: input}
	}
	var answers [1]model.SignalAnswer
	if err := c.Server.Ask(ctx, &answers, connect.Request{Method: http.MethodPost, Path: []string{"signals"}, Body: []model.Signal{signal}}); err != nil {
		return err
	}
	answer := answers[0]
	taken := answer.Verdict == model.SignalAccepted || answer.Verdict == model.SignalDuplicate
	if c.JSON {
		out.JSON(answer)
	} else if taken {
		out.Line("%s %s", answer.Verdict, answer.WorkflowID)
	}
	switch {
	case !taken:
		return fmt.Errorf("%s: %s", answer.Verdict, cmp.Or(answer.Reason, "no run matches"))
	case answer.Skill != nil:
		return refusalOf(*answer.Skill)
	}
	return nil
}
