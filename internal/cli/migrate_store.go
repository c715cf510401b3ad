package cli

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store/postgres"
)

type migrateStoreCommand struct {
	settings.File
	settings.Store
}

func (c *migrateStoreCommand) Validate() error {
	if c.DB == "" {
		return errors.New("--db must name the PostgreSQL database to copy to")
	}
	return nil
}

func (c *migrateStoreCommand) Run(ctx context.Context, out *terminal.Output) error {
	if err := out.Progress("copying", func(p progress) error { return postgres.Import(ctx, c.Data, c.DB, p) }); err != nil {
		return err
	}
	out.Line("Copied %s to %s. Serve only from the database now, or open runs will go on twice.", c.Data, describe(c.Store))
	key := "the same --secret-key as before"
	if path := generatedKey(c.Data); path != "" {
		key = "the line in " + path + " as --secret-key"
	}
	out.Line("The key to stored secrets is not copied: give every node %s.", key)
	return nil
}
