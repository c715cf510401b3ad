package auth

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

// A token is a public key, an expiry, and a signature of both. The private key follows from the key's secret, and the
// store has only the public one. So any node can check a token from memory, and a copy of the store cannot make one.
const (
	tokenPrefix = "att_"
	signedBytes = ed25519.PublicKeySize + 8

	tokenCacheBytes = 4 << 20
)

var tokenEncoding = base64.RawURLEncoding.Strict()

// checkedToken is what a token with a sound signature says.
type checkedToken struct {
	publicKey string
	expires   int64
}

func signerOf(secret string) (private ed25519.PrivateKey, publicKey string) {
	seed := sha256.Sum256([]byte("signs tokens of " + secret))
	private = ed25519.NewKeyFromSeed(seed[:])
	return private, tokenEncoding.EncodeToString(private.Public().(ed25519.PublicKey))
}

// NewToken returns a token that stands for the key with a secret, for a while.
func (k *Keyring) NewToken(ctx context.Context, secret string, lifetime time.Duration) (string, error) {
	private, publicKey := signerOf(secret)
	if k.known.Load().byPublicKey[publicKey] == nil {
		// The key was stored without its public key, which only its secret can give.
		hash := hashOf(secret)
		err := k.edit(ctx, "", func(keys []storedKey, _ int, _ bool) ([]storedKey, error) {
			at := slices.IndexFunc(keys, func(key storedKey) bool { return key.Hash == hash })
			if at < 0 {
				return nil, errUnknownKey
			}
			keys[at].PublicKey = publicKey
			return keys, nil
		})
		if err != nil {
			return "", err
		}
	}
	signed := binary.BigEndian.AppendUint64(private.Public().(ed25519.PublicKey), uint64(k.entryStore.Now()+lifetime.Milliseconds()))
	return tokenPrefix + tokenEncoding.EncodeToString(append(signed, ed25519.Sign(private, signed)...)), nil
}

// FindByToken is Find for a token.
func (k *Keyring) FindByToken(ctx context.Context, token string) (*route.Caller, error) {
	checked, sound := k.checkToken(token)
	if !sound {
		return nil, fault.New(ErrNoKey, "the token is not valid")
	}
	if checked.expires <= k.entryStore.Now() {
		return nil, fault.New(ErrExpired, "the token has expired: get another from POST /api/token")
	}
	return k.find(ctx, func(known *snapshot) *route.Caller { return known.byPublicKey[checked.publicKey] })
}

// checkToken remembers its answers, since a signature costs more than the rest of a poll.
func (k *Keyring) checkToken(token string) (checked checkedToken, sound bool) {
	if checked, sound = k.tokens.Get(token); sound {
		return checked, true
	}
	raw, err := tokenEncoding.DecodeString(strings.TrimPrefix(token, tokenPrefix))
	if err != nil || len(raw) != signedBytes+ed25519.SignatureSize {
		return checked, false
	}
	publicKey, expiry := raw[:ed25519.PublicKeySize], raw[ed25519.PublicKeySize:signedBytes]
	if !ed25519.Verify(publicKey, raw[:signedBytes], raw[signedBytes:]) {
		return checked, false
	}
	checked = checkedToken{tokenEncoding.EncodeToString(publicKey), int64(binary.BigEndian.Uint64(expiry))}
	k.tokens.Put(strings.Clone(token), checked, 2*len(token))
	return checked, true
}
