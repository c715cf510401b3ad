package auth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/model"
)

func newEntryStore(t *testing.T) store.EntryStore {
	memory, err := sqlite.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = memory.Close() })
	return store.DirectEntryStore(t.Context(), memory)
}

func TestAKeyIsStoredHashedAndKeysStayOn(t *testing.T) {
	ctx, entryStore := t.Context(), newEntryStore(t)
	here, there := NewKeyring(entryStore), NewKeyring(entryStore)
	made, err := here.Create(ctx, model.Key{Name: "a", Role: model.RoleAdmin})
	if err != nil {
		t.Fatal(err)
	}
	if entry, _ := entryStore.Entry(ctx, keysEntry); bytes.Contains(entry.Body, []byte(made.Secret[len(secretPrefix):])) {
		t.Errorf("the store holds the secret: %s", entry.Body)
	}
	if key, err := there.Find(ctx, made.Secret); key.Name() != "a" {
		t.Fatalf("another node finds %v, %v", key, err)
	}
	if err := errors.Join(here.Revoke(ctx, "a"), there.Refresh(ctx)); err != nil {
		t.Fatal(err)
	}
	if key, _ := there.Find(ctx, made.Secret); key != nil || !there.On() {
		t.Errorf("after the last key is revoked: found %v, on %t", key, there.On())
	}
	there.entryStore = newEntryStore(t)
	if err := there.Refresh(ctx); err != nil || !there.On() {
		t.Errorf("after the database is put back: on %t, %v", there.On(), err)
	}
}

func TestKeysMadeAtOnceAreAllKept(t *testing.T) {
	keys := NewKeyring(newEntryStore(t))
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if _, err := keys.Create(t.Context(), model.Key{Name: fmt.Sprint(i / 2), Role: model.RoleViewer}); err != nil && !errors.Is(err, fault.ErrConflict) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if list, err := keys.List(t.Context()); len(list) != 10 {
		t.Errorf("got %v, %v", list, err)
	}
}

func TestACallerWhoLeavesDoesNotWaitForAnothersRead(t *testing.T) {
	keys := NewKeyring(newEntryStore(t))
	keys.reading <- struct{}{}
	ctx, leave := context.WithCancel(t.Context())
	leave()
	if _, err := keys.Find(ctx, secretPrefix+"unknown"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadKeysAreRefused(t *testing.T) {
	for path, key := range map[string]model.Key{
		"name":          {Name: "a/b", Role: model.RoleAdmin},
		"role":          {Name: "a"},
		"taskTypes":     {Name: "a", Role: model.RoleOperator, TaskTypes: []string{"pack"}},
		"namespaces":    {Name: "a", Role: model.RoleAdmin, Namespaces: []string{}},
		"namespaces[1]": {Name: "a", Role: model.RoleAdmin, Namespaces: []string{"a", "*"}},
		"expires":       {Name: "a", Role: model.RoleAdmin, CreateTime: 1_800_000_000_000, Expires: 1_900_000_000},
		"taskTypes[0]":  {Name: "a", Role: model.RoleWorker, TaskTypes: []string{""}},
	} {
		if broken, _ := errors.AsType[fault.Violations](check(key)); len(broken) != 1 || broken[0].Path != path {
			t.Errorf("%+v: got %v, want a fault at %s", key, broken, path)
		}
	}
}

func mustCreate(t *testing.T, keys *Keyring, key model.Key) (secret string) {
	t.Helper()
	made, err := keys.Create(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return made.Secret
}

func TestForgettingANamespaceWidensNoKey(t *testing.T) {
	ctx, keys := t.Context(), NewKeyring(newEntryStore(t))
	if err := keys.Forget(ctx, "a"); err != nil || keys.On() {
		t.Fatalf("with no keys: on %t, %v", keys.On(), err)
	}
	mustCreate(t, keys, model.Key{Name: "all", Role: model.RoleAdmin})
	mustCreate(t, keys, model.Key{Name: "one", Role: model.RoleAdmin, Namespaces: []string{"a"}})
	before, _ := keys.Find(ctx, mustCreate(t, keys, model.Key{Name: "two", Role: model.RoleAdmin, Namespaces: []string{"b", "a", "b"}}))
	if err := keys.Forget(ctx, "a"); err != nil {
		t.Fatal(err)
	}
	if list, _ := keys.List(ctx); len(list) != 2 || list[0].Namespaces != nil || fmt.Sprint(list[1].Namespaces) != "[b]" {
		t.Errorf("the keys are %+v", list)
	}
	if _, err := keys.createAs(ctx, before, model.Key{Name: "heir", Role: model.RoleAdmin, Namespaces: []string{"a"}}); !errors.Is(err, ErrForbidden) {
		t.Errorf("a caller who was admitted before made a key of the lost namespace: %v", err)
	}
}
