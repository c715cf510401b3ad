package catalog

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
)

// family is a kind of setting, and the prefix of the server's variables that stand in for stored ones.
type family struct {
	kind   store.Kind
	prefix string
}

var (
	environment = family{store.Environment, "CONDUCTOR_ENV_"}
	secrets     = family{store.Secrets, "CONDUCTOR_SECRET_"}
)

var keyPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,255}$`)

// CheckKey refuses a name under which no environment value or secret can be stored.
func CheckKey(name string) error {
	if !keyPattern.MatchString(name) {
		return fault.Invalid("the key %.300q must be 1 to 255 letters, digits, '_' or '-'", name)
	}
	return nil
}

// Variable is one environment value.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Environment lists the stored values and the server's, by name.
func (c *Catalog) Environment(ctx context.Context) ([]Variable, error) {
	values, err := c.settings(ctx, environment)
	if err != nil {
		return nil, err
	}
	list := make([]Variable, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, Variable{Name: name, Value: values[name]})
	}
	return list, nil
}

// SecretNames lists the names of the stored secrets and the server's, in order. It needs no key.
func (c *Catalog) SecretNames(ctx context.Context) ([]string, error) {
	values, err := c.settings(ctx, secrets)
	return slices.Sorted(maps.Keys(values)), err
}

// HasSecret reports whether a secret is stored or among the server's. It needs no key.
func (c *Catalog) HasSecret(ctx context.Context, name string) (bool, error) {
	if _, found := c.serverVariable(secrets, name); found {
		return true, nil
	}
	document, err := c.document(ctx, store.Secrets, name, nil)
	return document != nil, err
}

// PutEnv stores or replaces an environment value.
func (c *Catalog) PutEnv(ctx context.Context, name, value string) error {
	if err := checkSetting(name, value); err != nil {
		return err
	}
	return c.put(ctx, store.Document{Kind: store.Environment, Name: name, Body: []byte(value)})
}

// PutSecret stores or replaces a secret, encrypted.
func (c *Catalog) PutSecret(ctx context.Context, name, value string) error {
	if err := checkSetting(name, value); err != nil {
		return err
	}
	if value == "" {
		return fault.Invalid("the value of secret %q is empty", name)
	}
	sealed, err := c.vault.seal(name, value)
	if err != nil {
		return err
	}
	return c.put(ctx, store.Document{Kind: store.Secrets, Name: name, Body: sealed})
}

// DeleteEnv removes a stored environment value, if there is one.
func (c *Catalog) DeleteEnv(ctx context.Context, name string) error {
	return c.deleteSetting(ctx, store.Environment, name)
}

// DeleteSecret removes a stored secret, if there is one.
func (c *Catalog) DeleteSecret(ctx context.Context, name string) error {
	return c.deleteSetting(ctx, store.Secrets, name)
}

func (c *Catalog) deleteSetting(ctx context.Context, kind store.Kind, name string) error {
	if err := CheckKey(name); err != nil {
		return err
	}
	return c.remove(ctx, kind, name, 0, nil)
}

func (c *Catalog) put(ctx context.Context, document store.Document) error {
	return c.write(ctx, func() (put, _ []store.Document, _ error) {
		return []store.Document{document}, nil, c.checkETag(ctx, document.Kind, document.Name)
	})
}

// checkSetting insists on UTF-8 because values end up in JSON, which would silently alter other bytes.
func checkSetting(name, value string) error {
	if err := CheckKey(name); err != nil {
		return err
	}
	if !utf8.ValidString(value) {
		return fault.Invalid("the value of %q is not UTF-8 text", name)
	}
	return nil
}

// settings maps each name to its stored body, or else to the server's value.
func (c *Catalog) settings(ctx context.Context, family family) (map[string]string, error) {
	documents, err := c.all(ctx, family.kind)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	if c.options.Environ != nil {
		for _, entry := range c.options.Environ() {
			variable, value, _ := strings.Cut(entry, "=")
			if name, ok := strings.CutPrefix(variable, family.prefix); ok && name != "" {
				values[name] = value
			}
		}
	}
	for _, document := range documents {
		values[document.Name] = string(document.Body)
	}
	return values, nil
}

func (c *Catalog) serverVariable(family family, name string) (string, bool) {
	if c.options.LookupEnv == nil || name == "" {
		return "", false
	}
	return c.options.LookupEnv(family.prefix + name)
}

func (c *Catalog) all(ctx context.Context, kind store.Kind) ([]store.Document, error) {
	documents, err := c.store.AllDocuments(ctx, kind)
	if err != nil {
		return nil, fmt.Errorf("list %s documents: %w", kind, err)
	}
	return documents, nil
}
