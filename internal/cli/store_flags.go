package cli

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
)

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
