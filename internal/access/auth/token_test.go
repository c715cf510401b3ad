package auth

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// clock is a store whose time a test sets.
type clock struct {
	store.Store
	now int64
}

func (c *clock) Now() int64 { return c.now }

func newClocked(t *testing.T) (store.EntryStore, *clock) {
	entryStore := newEntryStore(t)
	c := &clock{entryStore.Store, time.Now().UnixMilli()}
	entryStore.Store = c
	return entryStore, c
}

func TestATokenEndsWithItsTimeAndWithItsKey(t *testing.T) {
	ctx := t.Context()
	entryStore, clock := newClocked(t)
	here, there := NewKeyring(entryStore), NewKeyring(entryStore)
	secret := mustCreate(t, here, model.Key{Name: "a", Role: model.RoleWorker, Expires: clock.now + 10_000})
	short, _ := here.NewToken(ctx, secret, time.Second)
	long, _ := here.NewToken(ctx, secret, time.Hour)
	if caller, err := there.FindByToken(ctx, short); caller.Name() != "a" {
		t.Fatalf("another node finds %v, %v", caller, err)
	}
	if _, err := there.Find(ctx, short); !errors.Is(err, ErrNoKey) {
		t.Errorf("a token passes for a secret, and so could renew itself: %v", err)
	}
	clock.now += 1000
	if _, err := there.FindByToken(ctx, short); !errors.Is(err, ErrExpired) {
		t.Errorf("after its time: %v", err)
	}
	clock.now += 9000
	_, bySecret := there.Find(ctx, secret)
	if _, err := there.FindByToken(ctx, long); !errors.Is(err, ErrNoKey) || !errors.Is(bySecret, ErrNoKey) || !strings.Contains(err.Error(), "a expired at") {
		t.Errorf("after its key's time: %v, and the key: %v", err, bySecret)
	}
	if err := here.Revoke(ctx, "a"); err != nil {
		t.Fatal(err)
	}
	mustCreate(t, here, model.Key{Name: "a", Role: model.RoleAdmin})
	if _, err := here.FindByToken(ctx, long); !errors.Is(err, errUnknownKey) {
		t.Errorf("with another key of that name: %v", err)
	}
}

func TestAnAlteredTokenIsRefused(t *testing.T) {
	keys := NewKeyring(newEntryStore(t))
	token, _ := keys.NewToken(t.Context(), mustCreate(t, keys, model.Key{Name: "a", Role: model.RoleAdmin}), time.Hour)
	for i := len(tokenPrefix); i < len(token); i++ {
		for _, altered := range []string{token[:i], token[:i] + string(token[i]^1) + token[i+1:]} {
			if _, err := keys.FindByToken(t.Context(), altered); !errors.Is(err, ErrNoKey) {
				t.Fatalf("%s: %v", altered, err)
			}
		}
	}
}

func TestAKeyStoredWithoutAPublicKeyGetsTokens(t *testing.T) {
	ctx, entryStore := t.Context(), newEntryStore(t)
	here, secret := NewKeyring(entryStore), secretPrefix+"OLD"
	err := here.edit(ctx, "", func([]storedKey, int, bool) ([]storedKey, error) {
		return []storedKey{{Key: model.Key{Name: "old", Role: model.RoleAdmin}, Hash: hashOf(secret)}}, nil
	})
	token, failure := here.NewToken(ctx, secret, time.Hour)
	if err := errors.Join(err, failure); err != nil {
		t.Fatal(err)
	}
	if caller, err := NewKeyring(entryStore).FindByToken(ctx, token); caller.Name() != "old" {
		t.Errorf("got %v, %v", caller, err)
	}
}

func TestASessionExpires(t *testing.T) {
	entryStore, clock := newClocked(t)
	sessions := NewSessions(entryStore, time.Hour)
	secret, _ := sessions.begin(provider.Person{Name: "ana"})
	clock.now += time.Hour.Milliseconds() - 1
	if person, err := sessions.find(t.Context(), secret); person.Name != "ana" {
		t.Fatalf("got %v, %v", person, err)
	}
	clock.now++
	if _, err := sessions.find(t.Context(), secret); !errors.Is(err, ErrNoKey) {
		t.Errorf("after its time: %v", err)
	}
}

func TestFailuresCountByNetworkAndForAWhile(t *testing.T) {
	var f failures
	now := time.Now()
	of := func(peer string) netip.Prefix { return addressOf(&http.Request{RemoteAddr: peer}) }
	f.count(of("[2001:db8::1]:1"), "revoked", now)
	for range maxFailures - 1 {
		if !f.count(of("[2001:db8::2]:1"), "", now) {
			t.Fatal("limited too early")
		}
	}
	if f.count(of("[2001:db8::3]:1"), "guess", now) {
		t.Error("a network was not limited")
	}
	if !f.count(of("[2001:db8::1]:1"), "revoked", now) || !f.count(of("192.0.2.1:1"), "", now) || !f.count(of("[2001:db8::1]:1"), "", now.Add(FailureWindow)) {
		t.Error("a repeat, another address or a later failure was limited")
	}
}

func TestASignInLeadsOnlyToThisServer(t *testing.T) {
	for _, next := range []string{"", "runs", "//b.example", `/\b.example`, "/\t/b.example", "https://b.example", "/" + strings.Repeat("a", maxNextBytes)} {
		if got := localPath(next); got != "/" {
			t.Errorf("%q leads to %q", next, got)
		}
	}
}
