package remote

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/api"
	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/model"
)

type attentionCommand struct{ Target }

func (c *attentionCommand) Run(ctx context.Context, out *console.Console) error {
	var list model.Attention
	if err := c.Server.Get(ctx, &list, nil, "attention"); err != nil {
		return err
	}
	switch {
	case c.JSON:
		out.JSON(list)
	case len(list.Concerns) == 0:
		out.Line("nothing needs attention")
	default:
		rows := [][]string{{"KIND", "NAME", "DOMAIN", "COUNT", "TIME", "RUN", "REASON"}}
		for _, concern := range list.Concerns {
			count := strconv.Itoa(concern.Count)
			if concern.More {
				count += "+"
			}
			rows = append(rows, []string{
				string(concern.Kind), concern.Name, concern.Domain, count, console.Time(concern.Time), concern.WorkflowID, fmt.Sprintf("%.200s", concern.Reason),
			})
		}
		out.Table(rows)
	}
	return nil
}

type dismissCommand struct {
	Kind   string `arg:"" help:"The concern's kind, such as RUNS_FAILED."`
	Name   string `arg:"" optional:"" help:"Its name."`
	Domain string `help:"The domain of its queue."`
	Target
}

func (c *dismissCommand) Run(ctx context.Context, out *console.Console) error {
	var list model.Attention
	if err := c.Server.Get(ctx, &list, nil, "attention"); err != nil {
		return err
	}
	key := model.ConcernKey{Kind: model.ConcernKind(strings.ToUpper(c.Kind)), Name: c.Name, Domain: c.Domain}
	return c.each([]string{strings.TrimSpace(string(key.Kind) + " " + key.Name)}, out, "dismissed", func(string) error {
		if !slices.ContainsFunc(list.Concerns, func(concern model.Concern) bool { return concern.ConcernKey == key }) {
			return fmt.Errorf("attacca attention lists no %s named %q", key.Kind, key.Name)
		}
		_, err := c.Server.Do(ctx, api.Request{
			Method: http.MethodPost, Path: []string{"attention", "dismiss"}, Body: model.Dismissal{ConcernKey: key, Through: list.Time},
		})
		return err
	})
}
