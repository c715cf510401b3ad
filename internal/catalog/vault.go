package catalog

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// sealedPrefix names the format of a stored secret: AES-256-GCM, with the nonce in front.
const sealedPrefix = "v1:"

// Vault is a key, of any length, that encrypts secrets. Each is bound to its name, so that a stored value cannot be passed off as another.
type Vault []byte

// CanSeal reports whether there is a key.
func (v Vault) CanSeal() bool { return len(v) > 0 }

func (v Vault) cipher() (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, v, nil, "attacca stored secrets", 32)
	if err != nil {
		return nil, fmt.Errorf("derive a key from --secret-key: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts a value that will be stored under a name.
func (v Vault) Seal(name, value string) ([]byte, error) {
	if !v.CanSeal() {
		return nil, fault.Invalid("secrets cannot be stored without a key to encrypt them: start every node with the same --secret-key")
	}
	aead, err := v.cipher()
	if err != nil {
		return nil, err
	}
	return aead.Seal([]byte(sealedPrefix), nil, []byte(value), []byte(name)), nil
}

// Unseal undoes Seal.
func (v Vault) Unseal(name string, sealed []byte) (string, error) {
	if !v.CanSeal() {
		return "", fmt.Errorf("secret %q is stored encrypted, and this node has no --secret-key", name)
	}
	aead, err := v.cipher()
	if err != nil {
		return "", err
	}
	value, err := aead.Open(nil, nil, bytes.TrimPrefix(sealed, []byte(sealedPrefix)), []byte(name))
	if err != nil {
		return "", fmt.Errorf("secret %q cannot be decrypted: this node's --secret-key is not the one it was stored with", name)
	}
	return string(value), nil
}
