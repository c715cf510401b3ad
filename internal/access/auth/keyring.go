package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxKeys = 1000
	// secretPrefix lets people and scanners recognise a leaked key.
	secretPrefix = "atk_"
	// refreshInterval is how long a key that another process revoked goes on working.
	refreshInterval = time.Second
)

// keysEntry holds all keys, and is never deleted: keys are on from the first one made, and revoking the last does not open the server.
var keysEntry = state.EntryRef{Kind: "access", ID: "keys"}

var errUnknownKey = fault.New(ErrNoKey, "the key is not valid, or has been revoked")

// storedKey is a storage format. A secret is 130 random bits, so a fast hash without salt is enough.
type storedKey struct {
	model.Key
	Hash string `json:"sha256"`
	// PublicKey checks the key's tokens.
	PublicKey string `json:"ed25519,omitzero"`
}

// Keyring answers from memory. It is safe for concurrent use.
type Keyring struct {
	entryStore store.EntryStore
	known      atomic.Pointer[snapshot]
	// reading lets one read of the store be under way, and reads counts those begun.
	reading chan struct{}
	reads   atomic.Int64
	tokens  *cache.Cache[string, checkedToken]
}

type snapshot struct {
	version             int64
	byHash, byPublicKey map[string]*route.Caller
	// read is the number of the read that last found it current.
	read int64
}

// NewKeyring returns a keyring that knows no key until Refresh.
func NewKeyring(entryStore store.EntryStore) *Keyring {
	k := &Keyring{entryStore: entryStore, reading: make(chan struct{}, 1), tokens: cache.New[string, checkedToken](tokenCacheBytes)}
	k.known.Store(&snapshot{})
	return k
}

// On reports whether a key has ever been made.
func (k *Keyring) On() bool { return k.known.Load().version > 0 }

// Find returns the holder of a secret. One that is unknown or has expired is an ErrNoKey.
func (k *Keyring) Find(ctx context.Context, secret string) (*route.Caller, error) {
	if !strings.HasPrefix(secret, secretPrefix) {
		return nil, errUnknownKey
	}
	hash := hashOf(secret)
	return k.find(ctx, func(known *snapshot) *route.Caller { return known.byHash[hash] })
}

// find asks the store before it gives up, so a new key works at once on every node.
func (k *Keyring) find(ctx context.Context, in func(*snapshot) *route.Caller) (*route.Caller, error) {
	caller := in(k.known.Load())
	if caller == nil {
		if err := k.Refresh(ctx); err != nil {
			return nil, err
		}
		if caller = in(k.known.Load()); caller == nil {
			return nil, errUnknownKey
		}
	}
	if key := &caller.Keys[0]; key.Expires != 0 && key.Expires <= k.entryStore.Now() {
		return nil, fault.New(ErrNoKey, "the key %s expired at %s", key.Name, time.UnixMilli(key.Expires).UTC().Format(time.RFC3339))
	}
	return caller, nil
}

// Refresh learns of every change made before the call. Those who wait together share one read.
func (k *Keyring) Refresh(ctx context.Context) error {
	arrived := k.reads.Load()
	select {
	case k.reading <- struct{}{}:
		defer func() { <-k.reading }()
	case <-ctx.Done():
		return fmt.Errorf("read the keys: %w", ctx.Err())
	}
	known := *k.known.Load()
	if known.read > arrived {
		return nil
	}
	known.read = k.reads.Add(1)
	entry, err := k.entryStore.Entry(ctx, keysEntry)
	if err != nil {
		return fmt.Errorf("read the keys: %w", err)
	}
	if entry.Version != known.version {
		keys, err := keysIn(entry)
		if err != nil {
			return err
		}
		// A database that is put back to before the first key must not open a running server.
		known.version, known.byHash, known.byPublicKey = entry.Version, map[string]*route.Caller{}, map[string]*route.Caller{}
		if entry.Version == 0 {
			known.version = everOn
		}
		for _, key := range keys {
			caller := &route.Caller{Keys: []model.Key{key.Key}}
			known.byHash[key.Hash], known.byPublicKey[key.PublicKey] = caller, caller
		}
	}
	k.known.Store(&known)
	return nil
}

// everOn is a version that no entry reaches.
const everOn = 1 << 62

// Watch refreshes until ctx ends. While the store is away, the keys last seen hold.
func (k *Keyring) Watch(ctx context.Context) {
	for backoff.Sleep(ctx, refreshInterval) {
		limited, cancel := context.WithTimeout(ctx, 5*refreshInterval)
		_ = k.Refresh(limited) // the engine reports an outage
		cancel()
	}
}

// List returns the keys by name.
func (k *Keyring) List(ctx context.Context) ([]model.Key, error) {
	entry, err := k.entryStore.Entry(ctx, keysEntry)
	if err != nil {
		return nil, fmt.Errorf("read the keys: %w", err)
	}
	stored, err := keysIn(entry)
	return slice.Map(stored, func(key storedKey) model.Key { return key.Key }), err
}

// Create makes a key. A name that is in use is a fault.ErrConflict.
func (k *Keyring) Create(ctx context.Context, key model.Key) (*model.NewKey, error) {
	return k.createAs(ctx, nil, key)
}

func (k *Keyring) createAs(ctx context.Context, maker *route.Caller, key model.Key) (*model.NewKey, error) {
	key.CreateTime = k.entryStore.Now()
	if err := check(key); err != nil {
		return nil, err
	}
	key.Namespaces = slices.Compact(slices.Sorted(slices.Values(key.Namespaces)))
	secret := secretPrefix + rand.Text()
	_, publicKey := signerOf(secret)
	err := k.edit(ctx, key.Name, func(keys []storedKey, at int, found bool) ([]storedKey, error) {
		switch {
		case !manages(maker, key) || !managesStill(maker, keys, key):
			return nil, fault.New(ErrForbidden, "%s may make only keys whose namespaces are given, and are among those that it is an admin of", maker.Name())
		case found:
			return nil, fault.Conflict("a key named %s exists: revoke it, or choose another name", key.Name)
		case len(keys) >= maxKeys:
			return nil, fault.Conflict("there are %d keys, which is the limit: revoke some", maxKeys)
		}
		return slices.Insert(keys, at, storedKey{Key: key, Hash: hashOf(secret), PublicKey: publicKey}), nil
	})
	if err != nil {
		return nil, err
	}
	return &model.NewKey{Key: key, Secret: secret}, nil
}

// Revoke deletes a key, whose name can then be used again.
func (k *Keyring) Revoke(ctx context.Context, name string) error {
	return k.revokeAs(ctx, nil, name)
}

func (k *Keyring) revokeAs(ctx context.Context, caller *route.Caller, name string) error {
	return k.edit(ctx, name, func(keys []storedKey, at int, found bool) ([]storedKey, error) {
		if !found || !manages(caller, keys[at].Key) {
			return nil, fault.NotFound("no such key: %.100s", name)
		}
		return slices.Delete(keys, at, at+1), nil
	})
}

// Forget takes a namespace from every key, and revokes those that had no other. Call it before a deleted namespace's
// name is free again, or its keys would open the next namespace of that name. It may be repeated.
func (k *Keyring) Forget(ctx context.Context, namespace string) error {
	named := func(key model.Key) bool { return slices.Contains(key.Namespaces, namespace) }
	if keys, err := k.List(ctx); err != nil || !slices.ContainsFunc(keys, named) {
		return err // a write would turn keys on
	}
	err := k.edit(ctx, "", func(keys []storedKey, _ int, _ bool) ([]storedKey, error) {
		for i := range keys {
			keys[i].Namespaces = slices.DeleteFunc(keys[i].Namespaces, func(name string) bool { return name == namespace })
		}
		return slices.DeleteFunc(keys, func(key storedKey) bool { return key.Namespaces != nil && len(key.Namespaces) == 0 }), nil
	})
	if err == nil && k.entryStore.Shared() {
		backoff.Sleep(ctx, 2*refreshInterval) // until the other nodes know
	}
	return err
}

// edit tells change where a name is or belongs, and begins again if another writer came first.
func (k *Keyring) edit(ctx context.Context, name string, change func(keys []storedKey, at int, found bool) ([]storedKey, error)) error {
	return entries.Edit(ctx, k.entryStore, keysEntry, func(entry *state.Entry) error {
		keys, err := keysIn(entry)
		if err != nil {
			return err
		}
		at, found := slices.BinarySearchFunc(keys, name, func(key storedKey, name string) int { return strings.Compare(key.Name, name) })
		if keys, err = change(keys, at, found); err != nil {
			return err
		}
		if entry.Body, err = json.Marshal(keys); err != nil {
			return err
		}
		entry.Time = k.entryStore.Now()
		if err = k.entryStore.CommitEntries(state.EntryWrite{Entry: *entry}); err != nil {
			return fmt.Errorf("write the keys: %w", err)
		}
		_ = k.Refresh(ctx) // the change is stored, and Watch will find it
		return nil
	})
}

func keysIn(entry *state.Entry) (keys []storedKey, err error) {
	if entry.Version == 0 {
		return nil, nil
	}
	if err := json.Unmarshal(entry.Body, &keys); err != nil {
		return nil, fmt.Errorf("the stored keys are damaged: %w", err)
	}
	return keys, nil
}

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
