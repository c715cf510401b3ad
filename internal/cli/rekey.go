package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/internal/access/rekey"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

type rekeyCommand struct {
	oneStore
	someNamespaces
	SecretKey string `env:"ATTACCA_SECRET_KEY" placeholder:"KEY" help:"The key that servers will have. With SQLite it defaults to the data folder's."`
	OldKey    string `env:"ATTACCA_OLD_KEY" placeholder:"KEY" help:"The key that the secrets were stored with. With SQLite it defaults to the data folder's."`
	Forget    bool   `help:"Delete what neither key decrypts."`
}

func (c *rekeyCommand) Run(ctx context.Context, out *terminal.Output) (err error) {
	var stores store.Set
	if c.DB != "" {
		stores, err = postgres.OpenSet(ctx, c.DB)
	} else if err = cmp.Or(sqlite.CheckExists(c.Data), c.useGeneratedKey()); err == nil {
		stores, err = sqlite.OpenSet(ctx, c.Data)
	}
	if err != nil {
		return err
	}
	return errors.Join(c.moveAll(ctx, stores, out), stores.Close())
}

// moveAll goes on past a namespace that fails, since what a second run finds moved it leaves alone.
func (c *rekeyCommand) moveAll(ctx context.Context, stores store.Set, out *terminal.Output) error {
	directory := namespace.NewDirectory(namespace.Options{Entries: store.EntryStore{Store: stores.Default()}})
	if err := directory.Refresh(ctx); err != nil {
		return err
	}
	records, err := namespace.Pick(directory.All(), c.Namespace)
	failures := []error{err}
	for _, record := range records {
		if record.Name == model.DefaultNamespace {
			failures = append(failures, c.move(ctx, stores.Default(), describe(c.Store), out))
			continue
		}
		opened, err := stores.Open(ctx, record.Store)
		if err == nil {
			err = errors.Join(c.move(ctx, opened, "the namespace "+record.Name, out), opened.Close())
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the namespace %s: %w", record.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (c *rekeyCommand) move(ctx context.Context, in store.Store, where string, out *terminal.Output) error {
	moved, deleted, err := rekey.Move(ctx, in, c.OldKey, c.SecretKey, c.Forget)
	if err != nil {
		return err
	}
	out.Line("Encrypted %d values anew in %s.", len(moved), where)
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
