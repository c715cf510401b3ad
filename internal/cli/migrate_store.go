package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/backup"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

type migrateStoreCommand struct {
	settings.File
	settings.Store
	someNamespaces
}

func (c *migrateStoreCommand) Validate() error {
	if c.DB == "" {
		return errors.New("--db must name the PostgreSQL database to copy to")
	}
	return nil
}

func (c *migrateStoreCommand) Run(ctx context.Context, out *terminal.Output) error {
	records, err := backup.Job{Store: c.Store, Only: c.Namespace, Out: out}.Migrate(ctx)
	if err != nil {
		return err
	}
	if records[0].Name == model.DefaultNamespace {
		out.Line("Copied %s to %s. Serve only from the database now, or open runs will go on twice.", c.Data, describe(c.Store))
	} else {
		folders := slice.Map(records, func(record namespace.Record) string { return sqlite.FolderOf(c.Data, record.Store) })
		out.Line("Copied to %s. Before %s is served again, move these out of it, or open runs will go on twice: %s",
			describe(c.Store), c.Data, strings.Join(folders, " "))
	}
	c.listNamespaces(out, records)
	key := "the same --secret-key as before"
	if path := generatedKey(c.Data); path != "" {
		key = "the line in " + path + " as --secret-key"
	}
	out.Line("The key to stored secrets is not copied: give every node %s.", key)
	return nil
}
