package cli

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/cli/console"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

type progress = func(done, total int64)

// oneStore is the flags of a command that works on either SQLite or PostgreSQL.
type oneStore struct {
	settings.File
	settings.Store
}

// AfterApply lets a typed --data beat a database that a variable or the file names.
func (s *oneStore) AfterApply(ctx *kong.Context) error {
	if typed(ctx, "data") && typed(ctx, "db") {
		return errors.New("give --data or --db, not both")
	}
	if typed(ctx, "data") {
		s.DB = ""
	}
	return nil
}

func typed(ctx *kong.Context, name string) bool {
	return slices.ContainsFunc(ctx.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == name && !p.Resolved })
}

// describe names a store without its password.
func describe(s settings.Store) string {
	if s.DB == "" {
		return s.Data
	}
	if address, err := url.Parse(s.DB); err == nil && address.Host != "" {
		return address.Scheme + "://" + address.Host + address.Path
	}
	return "PostgreSQL"
}

// generatedKey returns the path of the key that a server generated in the data folder, or "" if there is none.
func generatedKey(data string) string {
	path := filepath.Join(data, sqlite.KeyName)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

type backupCommand struct {
	To string `arg:"" name:"file" predictor:"file" help:"The file to write."`
	oneStore
}

func (c *backupCommand) Run(ctx context.Context, out *console.Console) error {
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

func (c *restoreCommand) Run(ctx context.Context, out *console.Console) error {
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

func (c *migrateStoreCommand) Run(ctx context.Context, out *console.Console) error {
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
