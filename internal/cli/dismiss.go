package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type dismissCommand struct {
	Kind   string `arg:"" help:"The concern's kind, such as RUNS_FAILED."`
	Name   string `arg:"" optional:"" help:"Its name."`
	Domain string `help:"The domain of its queue."`
	target
}

func (c *dismissCommand) Run(ctx context.Context, out *terminal.Output) error {
	list, err := connect.NotEmpty(c.Server.Attention(ctx))
	if err != nil {
		return err
	}
	key := model.ConcernKey{Kind: model.ConcernKind(strings.ToUpper(c.Kind)), Name: c.Name, Domain: c.Domain}
	return c.each(ctx, []string{strings.TrimSpace(string(key.Kind) + " " + key.Name)}, out, "dismissed", func(ctx context.Context, _ string) error {
		if !slices.ContainsFunc(list.Concerns, func(concern model.Concern) bool { return concern.ConcernKey == key }) {
			return fmt.Errorf("attacca attention lists no %s named %q", key.Kind, key.Name)
		}
		return c.Server.Dismiss(ctx, model.Dismissal{ConcernKey: key, Through: list.Time})
	})
}
