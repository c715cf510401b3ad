package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/rekey"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

type rekeyCommand struct {
	oneStore
	SecretKey string `env:"ATTACCA_SECRET_KEY" placeholder:"KEY" help:"The key that servers will have. With SQLite it defaults to the data folder's."`
	OldKey    string `env:"ATTACCA_OLD_KEY" placeholder:"KEY" help:"The key that the secrets were stored with. With SQLite it defaults to the data folder's."`
	Forget    bool   `help:"Delete what neither key decrypts."`
}

func (c *rekeyCommand) Run(ctx context.Context, out *terminal.Output) (err error) {
	var opened store.Store
	if c.DB != "" {
		opened, err = postgres.Open(ctx, c.DB, postgres.Options{})
	} else if err = c.useGeneratedKey(); err == nil {
		opened, err = sqlite.OpenExisting(ctx, c.Data)
	}
	if err != nil {
		return err
	}
	moved, deleted, err := rekey.Move(ctx, opened, c.OldKey, c.SecretKey, c.Forget)
	if err = errors.Join(err, opened.Close()); err != nil {
		return err
	}
	out.Line("Encrypted %d values anew in %s.", len(moved), describe(c.Store))
	if deleted != nil {
		out.Line("Deleted: %s. Store those secrets again. A deleted signing key is made anew, and receivers of callbacks need that.", strings.Join(deleted, ", "))
	}
	return nil
}

func (c *rekeyCommand) useGeneratedKey() error {
	path := generatedKey(c.Data)
	if path == "" {
		return nil
	}
	line, err := os.ReadFile(path)
	key := strings.TrimSpace(string(line))
	c.SecretKey, c.OldKey = cmp.Or(c.SecretKey, key), cmp.Or(c.OldKey, key)
	return err
}
