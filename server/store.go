package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/attacca-engine/attacca/internal/disk"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

const secretKeyFile = "secret.key"

func openStore(ctx context.Context, c Config) (store.Store, error) {
	if c.DB == "" {
		return sqlite.Open(ctx, c.Data, sqlite.Options{})
	}
	if err := c.checkDB(); err != nil {
		return nil, err
	}
	return postgres.Open(ctx, c.DB, postgres.Options{})
}

// secretKey returns the configured key, or else the data folder's, which it makes the first time.
// The caller holds the folder's lock.
func secretKey(c Config) (string, error) {
	if c.SecretKey != "" || c.DB != "" {
		return c.SecretKey, nil
	}
	path := filepath.Join(c.Data, secretKeyFile)
	stored, err := os.ReadFile(path)
	if key := strings.TrimSpace(string(stored)); key != "" {
		return key, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("read the secrets key: %w", err)
	}
	key := rand.Text() + rand.Text()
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
