package catalog

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/store"
)

// Variables is the environment values or the secrets. Where none is stored under a name, the server's own variable stands in.
type Variables struct {
	catalog *Catalog
	kind    store.Kind
	// prefix starts the names of the server's variables.
	prefix string
	// vault is nil for values that are stored as they are.
	vault *Vault
}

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
	values, err := c.Env.all(ctx)
	if err != nil {
		return nil, err
	}
	return slice.Map(slices.Sorted(maps.Keys(values)), func(name string) Variable { return Variable{Name: name, Value: values[name]} }), nil
}

// Names lists the names of the stored values and the server's, in order. It needs no key.
func (v *Variables) Names(ctx context.Context) ([]string, error) {
	values, err := v.all(ctx)
	return slices.Sorted(maps.Keys(values)), err
}

// Has reports whether a value is stored or among the server's. It needs no key.
func (v *Variables) Has(ctx context.Context, name string) (bool, error) {
	if _, found := v.fromServer(name); found {
		return true, nil
	}
	document, err := v.catalog.document(ctx, v.kind, name, nil)
	return document != nil, err
}

// Put stores or replaces a value.
func (v *Variables) Put(ctx context.Context, name, value string) error {
	body, err := v.encode(name, value)
	if err != nil {
		return err
	}
	return v.catalog.write(ctx, func() (put, _ []store.Document, _ error) {
		return []store.Document{{Kind: v.kind, Name: name, Body: body}}, nil, v.catalog.checkETag(ctx, v.kind, name)
	})
}

// Delete removes a stored value, if there is one.
func (v *Variables) Delete(ctx context.Context, name string) error {
	if err := CheckKey(name); err != nil {
		return err
	}
	return v.catalog.remove(ctx, v.kind, name, 0, nil)
}

func (v *Variables) encode(name, value string) ([]byte, error) {
	switch err := CheckKey(name); {
	case err != nil:
		return nil, err
	case !utf8.ValidString(value): // values end up in JSON, which would silently alter other bytes
		return nil, fault.Invalid("the value of %q is not UTF-8 text", name)
	case v.vault == nil:
		return []byte(value), nil
	case value == "":
		return nil, fault.Invalid("the value of secret %q is empty", name)
	}
	return v.vault.Seal(name, value)
}

func (v *Variables) decode(document store.Document) (*string, error) {
	if v.vault == nil {
		return new(string(document.Body)), nil
	}
	value, err := v.vault.Unseal(document.Name, document.Body)
	return &value, err
}

// all maps each name to its stored body, or else to the server's value.
func (v *Variables) all(ctx context.Context) (map[string]string, error) {
	documents, err := v.catalog.all(ctx, v.kind)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	if environ := v.catalog.options.Environ; environ != nil {
		for _, entry := range environ() {
			variable, value, _ := strings.Cut(entry, "=")
			if name, ok := strings.CutPrefix(variable, v.prefix); ok && name != "" && v.catalog.Grants().Variable(variable) == nil {
				values[name] = value
			}
		}
	}
	for _, document := range documents {
		values[document.Name] = string(document.Body)
	}
	return values, nil
}

// Withheld returns the refusal of a name that the server has a variable for, which the namespace is not granted.
func (v *Variables) Withheld(name string) error {
	refusal := v.catalog.Grants().Variable(v.prefix + name)
	if refusal != nil {
		if _, found := v.lookUp(name); !found {
			return nil
		}
	}
	return refusal
}

func (v *Variables) fromServer(name string) (string, bool) {
	if v.catalog.Grants().Variable(v.prefix+name) != nil {
		return "", false
	}
	return v.lookUp(name)
}

func (v *Variables) lookUp(name string) (string, bool) {
	if v.catalog.options.LookupEnv == nil || name == "" {
		return "", false
	}
	return v.catalog.options.LookupEnv(v.prefix + name)
}
