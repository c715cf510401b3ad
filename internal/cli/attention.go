package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type attentionCommand struct{ target }

func (c *attentionCommand) Run(ctx context.Context, out *terminal.Output) error {
	list, err := connect.NotEmpty(c.Server.Attention(ctx))
	if err != nil {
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
				string(concern.Kind), concern.Name, concern.Domain, count, terminal.Time(concern.Time), concern.WorkflowID, fmt.Sprintf("%.200s", concern.Reason),
			})
		}
		out.Table(rows)
	}
	return nil
}
