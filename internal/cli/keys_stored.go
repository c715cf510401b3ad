package cli

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

// withStoredKeys works on the store itself, whether or not servers run on it.
func withStoredKeys(ctx context.Context, where settings.Store, create bool, use func(keyring) error) (err error) {
	var opened store.Store
	if where.DB != "" {
		opened, err = postgres.Open(ctx, where.DB, postgres.Options{})
	} else {
		opened, err = sqlite.OpenBeside(ctx, where.Data, create)
	}
	if err != nil {
		return err
	}
	return errors.Join(use(storedKeys{store.DirectEntryStore(ctx, opened)}), opened.Close())
}

type storedKeys struct{ entryStore store.EntryStore }

// audited returns a keyring whose change commits together with a line of the audit log, worded as the API's would be.
func (s storedKeys) audited(method, path, name string) *auth.Keyring {
	entryStore := s.entryStore
	entryStore.CommitEntries = func(change ...state.EntryWrite) error {
		together := s.entryStore
		together.CommitEntries = func(line ...state.EntryWrite) error { return s.entryStore.CommitEntries(append(line, change...)...) }
		return audit.Log{Store: together}.Write(&audit.Line{
			AuditEntry: model.AuditEntry{Method: method, Path: path, Names: []string{name}, Status: http.StatusOK},
		})
	}
	return auth.NewKeyring(entryStore)
}

func (s storedKeys) Create(ctx context.Context, key model.Key) (*model.NewKey, error) {
	return s.audited(http.MethodPost, "/api/keys", key.Name).Create(ctx, key)
}

func (s storedKeys) List(ctx context.Context) ([]model.Key, error) {
	return auth.NewKeyring(s.entryStore).List(ctx)
}

func (s storedKeys) Revoke(ctx context.Context, name string) error {
	return s.audited(http.MethodDelete, "/api/keys/"+url.PathEscape(name), name).Revoke(ctx, name)
}
