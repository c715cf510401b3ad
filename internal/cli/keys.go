package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type keysCommand struct {
	Create createKeyCommand `cmd:"" help:"Make a key and print its secret, this once. The first key turns keys on."`
	List   listKeysCommand  `cmd:"" help:"List the keys."`
	Revoke revokeKeyCommand `cmd:"" help:"Revoke a key, on every node."`
}

// keyring is the keys of a server or of a store.
type keyring interface {
	Create(ctx context.Context, key model.Key) (*model.NewKey, error)
	List(ctx context.Context) ([]model.Key, error)
	Revoke(ctx context.Context, name string) error
}

// keySource is the flags that say where the keys are.
type keySource struct {
	oneStore
	Server string `env:"ATTACCA_SERVER" placeholder:"URL" help:"Ask this server, in place of opening the store."`
	credentials
	JSON bool `help:"Print JSON."`
}

// AfterApply lets a store that is typed beat a server that a variable names.
func (p *keySource) AfterApply(ctx *kong.Context) error {
	if typed(ctx, "data") || typed(ctx, "db") || typed(ctx, "config") {
		if typed(ctx, "server") {
			return errors.New("give --server or a store, not both")
		}
		p.Server = ""
	}
	return p.oneStore.AfterApply(ctx)
}

// namedNamespace returns the namespace that the server's address names, if any. It stands for --namespace, as in other commands.
func (p *keySource) namedNamespace() string {
	server, err := connect.To(p.Server)
	if err != nil {
		return ""
	}
	return server.NamedNamespace()
}

// with calls use with the keys. A data folder is made only if create is set.
// A server is asked in the namespace, if there is one, since a person may be an admin only there.
func (p *keySource) with(ctx context.Context, namespace string, create bool, use func(keyring) error) error {
	if p.Server == "" {
		return withStoredKeys(ctx, p.Store, create, use)
	}
	server, err := connect.To(p.Server)
	if err == nil {
		err = p.giveTo(server)
	}
	if err != nil {
		return err
	}
	defer server.Close()
	if namespace != "" && server.NamedNamespace() == "" {
		server.Enter(namespace)
	}
	return server.Reword(ctx, use(servedKeys{server}))
}

type servedKeys struct{ *connect.Server }

func (s servedKeys) Create(ctx context.Context, key model.Key) (*model.NewKey, error) {
	return connect.NotEmpty(s.CreateKey(ctx, key))
}

func (s servedKeys) List(ctx context.Context) ([]model.Key, error) { return s.Keys(ctx) }

func (s servedKeys) Revoke(ctx context.Context, name string) error { return s.RevokeKey(ctx, name) }

// expiry is a flag's value, in epoch milliseconds.
type expiry int64

func (e *expiry) UnmarshalText(text []byte) error {
	age, err := limit.ParseDuration(string(text))
	at := time.Now().Add(age)
	if err != nil {
		at, err = time.ParseInLocation(time.DateOnly, string(text), time.Local)
	}
	if err != nil {
		at, err = time.Parse(time.RFC3339, string(text))
	}
	if err != nil || !at.After(time.Now()) {
		return fmt.Errorf("expected an age such as 90d, or a date or RFC 3339 time to come, but found %q", text)
	}
	*e = expiry(at.UnixMilli())
	return nil
}

func expiryText(key model.Key) string {
	if key.Expires == 0 {
		return "never"
	}
	at := time.UnixMilli(key.Expires)
	if at.Before(time.Now()) {
		return at.Format(time.DateTime) + " (expired)"
	}
	return at.Format(time.DateTime)
}

type createKeyCommand struct {
	Name      string     `arg:"" help:"Who or what will use it. Runs, skills and the audit log show this name."`
	Role      model.Role `required:"" enum:"viewer,worker,operator,admin" placeholder:"ROLE" help:"What it may do: ${enum}."`
	TaskType  []string   `placeholder:"TYPE" nonempty:"" help:"Limit a worker to these task types. A * at the end stands for any text."`
	Namespace []string   `env:"ATTACCA_NAMESPACE" placeholder:"NAME" nonempty:"" help:"Limit it to these namespaces. By default to that of the address, or else it reaches all."`
	Expires   expiry     `placeholder:"AGE|DATE" help:"When it stops working, such as 90d or 2030-01-31. By default, never."`
	keySource
}

func (c *createKeyCommand) Run(ctx context.Context, out *terminal.Output) error {
	if named := c.namedNamespace(); named != "" && len(c.Namespace) == 0 {
		c.Namespace = []string{named}
	}
	return c.with(ctx, cmp.Or(c.Namespace...), true, func(keys keyring) error {
		made, err := keys.Create(ctx, model.Key{Name: c.Name, Role: c.Role, TaskTypes: c.TaskType, Namespaces: c.Namespace, Expires: int64(c.Expires)})
		if err != nil {
			return err
		}
		where := describe(c.Store)
		if served, ok := keys.(servedKeys); ok {
			where = served.Address
		}
		out.Note("Made the %s key %s in %s (namespaces: %s; expires: %s). Keep its secret: it cannot be shown again.",
			made.Role, made.Name, where, listOr(made.Namespaces, "all"), expiryText(made.Key))
		if c.JSON {
			out.JSON(made)
		} else {
			out.Line("%s", made.Secret)
		}
		return nil
	})
}

type listKeysCommand struct {
	Namespace string `env:"ATTACCA_NAMESPACE" placeholder:"NAME" help:"List only the keys that reach this namespace."`
	keySource
}

func (c *listKeysCommand) Run(ctx context.Context, out *terminal.Output) error {
	c.Namespace = cmp.Or(c.Namespace, c.namedNamespace())
	return c.with(ctx, c.Namespace, false, func(keys keyring) error {
		list, err := keys.List(ctx)
		if err != nil {
			return err
		}
		list = slices.DeleteFunc(list, func(key model.Key) bool { return c.Namespace != "" && !key.Reaches(c.Namespace) })
		if c.JSON {
			out.JSON(list)
			return nil
		}
		rows := [][]string{{"NAME", "ROLE", "TASK TYPES", "NAMESPACES", "EXPIRES", "CREATED", "BY"}}
		for _, key := range list {
			rows = append(rows, []string{
				key.Name, string(key.Role), listOr(key.TaskTypes, "-"), listOr(key.Namespaces, "all"), expiryText(key),
				time.UnixMilli(key.CreateTime).Format(time.DateTime), cmp.Or(key.CreatedBy, "-"),
			})
		}
		out.Table(rows)
		return nil
	})
}

type revokeKeyCommand struct {
	Name string `arg:"" help:"The key's name."`
	// Names are the server's own, so the namespace is only checked.
	Namespace string `env:"ATTACCA_NAMESPACE" placeholder:"NAME" nonempty:"" help:"Refuse unless the key reaches this namespace."`
	keySource
}

func (c *revokeKeyCommand) Run(ctx context.Context, out *terminal.Output) error {
	c.Namespace = cmp.Or(c.Namespace, c.namedNamespace())
	return c.with(ctx, c.Namespace, false, func(keys keyring) error {
		if c.Namespace != "" {
			list, err := keys.List(ctx)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(list, func(key model.Key) bool { return key.Name == c.Name && key.Reaches(c.Namespace) }) {
				return fmt.Errorf("no key named %s reaches the namespace %s", c.Name, c.Namespace)
			}
		}
		if err := keys.Revoke(ctx, c.Name); err != nil {
			return err
		}
		if c.JSON {
			out.JSON(map[string]string{"revoked": c.Name})
		} else {
			out.Line("Revoked %s. Every node refuses it within about a second.", c.Name)
		}
		return nil
	})
}
