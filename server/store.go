package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/rekey"
	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

func openStores(ctx context.Context, c Config) (store.Set, error) {
	ctx = store.WithLogger(ctx, c.Logger)
	if c.DB == "" {
		return sqlite.OpenSet(ctx, c.Data)
	}
	if parsed, err := url.Parse(c.DB); err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return nil, errors.New("--db must be a URL such as postgres://user@host/database")
	}
	return postgres.OpenSet(ctx, c.DB)
}

// secretKey returns the configured key, or else the data folder's, which it makes the first time.
// It refuses one that is not the store's. The caller holds the folder's lock.
func secretKey(ctx context.Context, c Config, in store.Store) (string, error) {
	if c.SecretKey != "" || c.DB != "" {
		return c.SecretKey, checkKey(ctx, c.Logger, in, c.SecretKey, c.WebhookSecret == "", "give the --secret-key that they were stored with")
	}
	path := filepath.Join(c.Data, sqlite.KeyName)
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the secrets key: %w", err)
	}
	key := strings.TrimSpace(string(stored))
	if err := checkKey(ctx, c.Logger, in, key, c.WebhookSecret == "", "put the key that they were stored with in "+path+", or give it as --secret-key"); err != nil || key != "" {
		return key, err
	}
	key = rand.Text() + rand.Text()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		_, err = file.WriteString(key + "\n")
		err = errors.Join(err, file.Sync(), file.Close(), disk.SyncFolder(c.Data))
	}
	if err != nil {
		return "", fmt.Errorf("write the secrets key: %w", err)
	}
	return key, nil
}

// checkKey only warns if the key decrypts some values, since it is then the store's, and the rest were left behind.
func checkKey(ctx context.Context, logger *slog.Logger, in store.Store, key string, signs bool, advice string) error {
	opened, shut, err := rekey.Check(ctx, in, key, signs)
	switch {
	case err != nil || shut == nil:
		return err
	case opened == nil:
		return fmt.Errorf("the store has secrets that this server has no key to (%s): %s. If that key is lost, delete them with attacca rekey --forget",
			rekey.List(shut), advice)
	}
	logger.Warn("some secrets were stored with another key: store them again, or use attacca rekey", "secrets", rekey.List(shut))
	return nil
}
