package cli

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

type migrateCommand struct {
	oneStore
	DryRun bool `help:"Only say what would be done. It fails if that could not begin now."`
}

func (c *migrateCommand) Run(ctx context.Context, out *terminal.Output) error {
	planUpgrade, migrate, place := sqlite.PlanUpgrade, sqlite.Migrate, c.Data
	if c.DB != "" {
		planUpgrade, migrate, place = postgres.PlanUpgrade, postgres.Migrate, c.DB
	}
	plan, err := planUpgrade(ctx, place)
	if err != nil {
		return err
	}
	c.show(plan, out)
	if plan.Obstacle != nil || c.DryRun || plan.Stores == nil {
		return plan.Obstacle
	}
	began := time.Now()
	if err := migrate(store.WithLogger(ctx, slog.New(slog.NewTextHandler(out.Stderr(), nil))), place); err != nil {
		return err
	}
	out.Line("Migrated %s in %s.", terminal.Count(len(plan.Stores), "store"), time.Since(began).Round(time.Millisecond))
	return nil
}

func (c *migrateCommand) show(plan store.Upgrade, out *terminal.Output) {
	if plan.Nodes != nil {
		rows := [][]string{{"NODE", "FORMAT", "SEEN"}}
		for _, node := range plan.Nodes {
			rows = append(rows, []string{node.Host, fmt.Sprintf("%04d", node.Format), node.Seen.Round(time.Second).String() + " ago"})
		}
		out.Table(rows)
	}
	if plan.Stores == nil {
		out.Line("%s lacks none of this release's migrations.", describe(c.Store))
		return
	}
	rows, oldest := [][]string{{"STORE", "FORMAT", "MIGRATIONS"}}, plan.Stores[0].Format
	for _, outdated := range plan.Stores {
		rows = append(rows, []string{outdated.Name, fmt.Sprintf("%04d", outdated.Format), strings.Join(outdated.Migrations, ", ")})
	}
	out.Table(rows)
	switch {
	case oldest == 0:
	case c.DB == "" || oldest < store.OldestPeerFormat:
		out.Line("Every server must be stopped for this. The way back is a backup.")
	default:
		out.Line("Nodes may serve meanwhile. The last release can start until only this one serves; after that, the way back is a backup.")
	}
}
