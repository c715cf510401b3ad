package cli

import (
	"context"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

type progress = func(done, total int64)

type backupCommand struct {
	To string `arg:"" name:"file" predictor:"file" help:"The file to write."`
	oneStore
}

func (c *backupCommand) Run(ctx context.Context, out *terminal.Output) error {
	err := out.Progress("backing up", func(p progress) error {
		if c.DB != "" {
			return postgres.Backup(ctx, c.DB, c.To, p)
		}
		return sqlite.Backup(ctx, c.Data, c.To, p)
	})
	if err != nil {
		return err
	}
	out.Line("Backed up %s to %s.", describe(c.Store), c.To)
	key := "the server's --secret-key"
	if path := generatedKey(c.Data); path != "" && c.DB == "" {
		key = path
	}
	out.Line("The key to stored secrets is not in the backup: keep %s too.", key)
	return nil
}

type restoreCommand struct {
	From string `arg:"" name:"file" predictor:"file" help:"A file that backup wrote."`
	oneStore
}

func (c *restoreCommand) Run(ctx context.Context, out *terminal.Output) error {
	err := out.Progress("restoring", func(p progress) error {
		if c.DB != "" {
			return postgres.Restore(ctx, c.From, c.DB, p)
		}
		return sqlite.Restore(ctx, c.From, c.Data, p)
	})
	if err != nil {
		return err
	}
	out.Line("Restored %s to %s.", c.From, describe(c.Store))
	if c.DB != "" {
		out.Line("The key to stored secrets is not in a backup: start the server with the same --secret-key as before.")
	} else {
		out.Line("The key to stored secrets is not in a backup: before starting the server, copy the old %s into %s, or give the same --secret-key.", sqlite.KeyName, c.Data)
	}
	return nil
}
