// Package rekey checks a secret key against what a store holds encrypted, and moves that to another key.
package rekey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/notify"
	"github.com/attacca-engine/attacca/internal/store"
)

// sealed is all that a store holds encrypted.
type sealed struct {
	revision int64
	// values are the secrets, those of webhooks, and last the signing key if that is encrypted.
	values  []store.Document
	signing *state.Entry
}

func read(ctx context.Context, from store.Store) (s sealed, err error) {
	if s.revision, err = from.MetaRevision(ctx); err != nil {
		return s, err
	}
	for _, kind := range []store.Kind{store.Secrets, store.WebhookSecrets} {
		values, err := from.AllDocuments(ctx, kind)
		if err != nil {
			return s, err
		}
		s.values = append(s.values, values...)
	}
	if s.signing, err = notify.SealedKey(ctx, from); s.signing != nil {
		s.values = append(s.values, store.Document{Name: notify.SealedName, Body: s.signing.Body})
	}
	return s, err
}

// Check names what a key decrypts, and what it does not. signs is false for a server that has a signing key of its own.
func Check(ctx context.Context, in store.Store, key string, signs bool) (decrypted, undecrypted []string, err error) {
	s, err := read(ctx, in)
	for _, value := range s.values {
		if _, failure := catalog.Vault(key).Unseal(value.Name, value.Body); failure == nil {
			decrypted = append(decrypted, value.Name)
		} else if signs || value.Name != notify.SealedName {
			undecrypted = append(undecrypted, value.Name)
		}
	}
	return decrypted, undecrypted, err
}

// Move encrypts with key whatever old decrypts. What neither decrypts is deleted if forget is set, and else fails it all.
// It returns the names of what it moved and deleted. Run again after a failure, it does the rest.
func Move(ctx context.Context, in store.Store, old, key string, forget bool) (moved, deleted []string, err error) {
	s, err := read(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	var put, drop []store.Document
	for _, value := range s.values {
		if _, failure := catalog.Vault(key).Unseal(value.Name, value.Body); failure == nil {
			continue
		}
		plain, failure := catalog.Vault(old).Unseal(value.Name, value.Body)
		if failure != nil {
			drop, deleted = append(drop, value), append(deleted, value.Name)
			continue
		}
		if value.Body, err = catalog.Vault(key).Seal(value.Name, plain); err != nil {
			return nil, nil, err
		}
		put, moved = append(put, value), append(moved, value.Name)
	}
	if deleted != nil && !forget {
		return nil, nil, fmt.Errorf("neither key decrypts %s: give the right --old-key, or --forget to delete that", List(deleted))
	}
	return moved, deleted, s.write(ctx, in, put, drop)
}

func (s sealed) write(ctx context.Context, to store.Store, put, drop []store.Document) error {
	isSigning := func(value store.Document) bool { return value.Name == notify.SealedName }
	var writes []state.EntryWrite
	if at := slices.IndexFunc(put, isSigning); at >= 0 {
		s.signing.Body = put[at].Body
		writes = append(writes, state.EntryWrite{Entry: *s.signing})
	} else if slices.ContainsFunc(drop, isSigning) {
		writes = append(writes, state.EntryWrite{Entry: *s.signing, Delete: true})
	}
	if err := to.WriteDocuments(ctx, s.revision, slices.DeleteFunc(put, isSigning), slices.DeleteFunc(drop, isSigning)); err != nil || writes == nil {
		return err
	}
	return store.DirectEntryStore(ctx, to).CommitEntries(writes...)
}

// List words the first few names.
func List(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
