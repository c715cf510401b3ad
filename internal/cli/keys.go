package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/alecthomas/kong"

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

// with calls use with the keys. A data folder is made only if create is set.
func (p *keySource) with(ctx context.Context, create bool, use func(keyring) error) error {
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
	return use(servedKeys{server})
}

type servedKeys struct{ *connect.Server }

func (s servedKeys) Create(ctx context.Context, key model.Key) (*model.NewKey, error) {
	made := new(model.NewKey)
	return made, s.Ask(ctx, made, connect.Request{Method: http.MethodPost, Path: []string{"keys"}, Body: key})
}

func (s servedKeys) List(ctx context.Context) (keys []model.Key, err error) {
	err = s.Ask(ctx, &keys, connect.Request{Method: http.MethodGet, Path: []string{"keys"}})
	return keys, err
}

func (s servedKeys) Revoke(ctx context.Context, name string) error {
	_, err := s.Send(ctx, connect.Request{Method: http.MethodDelete, Path: []string{"keys", name}})
	return err
}

type createKeyCommand struct {
	Name     string     `arg:"" help:"Who or what will use it. Runs, skills and the audit log show this name."`
	Role     model.Role `required:"" enum:"viewer,worker,operator,admin" placeholder:"ROLE" help:"What it may do: ${enum}."`
	TaskType []string   `placeholder:"TYPE" help:"Limit a worker to these task types. A * at the end stands for any text."`
	keySource
}

func (c *createKeyCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.with(ctx, true, func(keys keyring) error {
		made, err := keys.Create(ctx, model.Key{Name: c.Name, Role: c.Role, TaskTypes: c.TaskType})
		if err != nil {
			return err
		}
		where := describe(c.Store)
		if served, ok := keys.(servedKeys); ok {
			where = served.Address
		}
		out.Note("Made the %s key %s in %s. Keep its secret: it cannot be shown again.", made.Role, made.Name, where)
		if c.JSON {
			out.JSON(made)
		} else {
			out.Line("%s", made.Secret)
		}
		return nil
	})
}

type listKeysCommand struct{ keySource }

func (c *listKeysCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.with(ctx, false, func(keys keyring) error {
		list, err := keys.List(ctx)
		if err != nil {
			return err
		}
		if c.JSON {
			out.JSON(list)
			return nil
		}
		rows := [][]string{{"NAME", "ROLE", "TASK TYPES", "CREATED", "BY"}}
		for _, key := range list {
			rows = append(rows, []string{
				key.Name, string(key.Role), cmp.Or(strings.Join(key.TaskTypes, ","), "-"),
				time.UnixMilli(key.CreateTime).Format(time.DateTime), cmp.Or(key.CreatedBy, "-"),
			})
		}
		out.Table(rows)
		return nil
	})
}

type revokeKeyCommand struct {
	Name string `arg:"" help:"The key's name."`
	keySource
}

func (c *revokeKeyCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.with(ctx, false, func(keys keyring) error {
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
