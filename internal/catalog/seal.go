package catalog

// CanSeal reports whether this node has a key to encrypt with.
func (c *Catalog) CanSeal() bool { return len(c.vault.secretKey) > 0 }

// Seal encrypts, as a secret is, a value that is stored elsewhere under a name.
func (c *Catalog) Seal(name, value string) ([]byte, error) { return c.vault.seal(name, value) }

// Unseal undoes Seal.
func (c *Catalog) Unseal(name string, sealed []byte) (string, error) {
	return c.vault.open(name, sealed)
}
