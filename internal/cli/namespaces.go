package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type namespacesCommand struct {
	Create createNamespaceCommand `cmd:"" help:"Make a namespace."`
	List   listNamespacesCommand  `cmd:"" help:"List the namespaces that the key reaches."`
	Get    getNamespaceCommand    `cmd:"" help:"Show a namespace's settings."`
	Update updateNamespaceCommand `cmd:"" help:"Change the settings that are given, and keep the rest."`
	Delete deleteNamespaceCommand `cmd:"" help:"Remove a namespace with all its data. It must have no open run."`
}

// wholeServer enters no namespace, since the one that a variable names may be the one that is yet to be made.
type wholeServer struct{ target }

// AfterApply is kong's hook, called once the flags are read.
func (w *wholeServer) AfterApply() error { return w.giveTo(&w.Server) }

type oneNamespace struct {
	Name string `arg:"" help:"The namespace's name."`
	wholeServer
}

// report prints a namespace's settings as JSON, or else says what was done.
func (c *oneNamespace) report(ctx context.Context, out *terminal.Output, past string) error {
	if !c.JSON {
		out.Line("%s the namespace %s.", past, c.Name)
		return nil
	}
	settings, err := connect.NotEmpty(c.Server.Namespace(ctx, c.Name))
	if err == nil {
		out.JSON(settings)
	}
	return err
}

// namespaceFlags change only the settings that are typed. An empty one clears its setting.
type namespaceFlags struct {
	Description      string   `placeholder:"TEXT" help:"What it is for."`
	Retain           string   `placeholder:"AGE" help:"Remove its runs this long after they end, such as 30d. By default the server's --retain holds."`
	MaxOpenRuns      int      `placeholder:"N" help:"How many top runs may be open; 0 is no limit."`
	StartsPerSecond  int      `placeholder:"N" help:"How many top runs may start in a second; 0 is no limit."`
	GrantEvents      []string `placeholder:"PATTERN" help:"The brokers' events that it may use, such as kafka:dispatch.*."`
	GrantEnv         []string `placeholder:"NAME" help:"The server's variables that it may read."`
	GrantProviders   []string `placeholder:"NAME" help:"The server's providers that it may use."`
	GrantConnections []string `placeholder:"NAME" help:"The server's connections that it may use."`
	GrantPython      bool     `negatable:"" help:"Let it use the python evaluator."`
}

func (f *namespaceFlags) applyTo(flags *kong.Context, settings *model.Namespace) *model.Namespace {
	setIf(typed(flags, "description"), &settings.Description, f.Description)
	setIf(typed(flags, "retain"), &settings.Retain, f.Retain)
	setIf(typed(flags, "max-open-runs"), &settings.MaxOpenRuns, f.MaxOpenRuns)
	setIf(typed(flags, "starts-per-second"), &settings.StartsPerSecond, f.StartsPerSecond)
	setIf(typed(flags, "grant-events"), &settings.Grants.Events, f.GrantEvents)
	setIf(typed(flags, "grant-env"), &settings.Grants.Env, f.GrantEnv)
	setIf(typed(flags, "grant-providers"), &settings.Grants.Providers, f.GrantProviders)
	setIf(typed(flags, "grant-connections"), &settings.Grants.Connections, f.GrantConnections)
	setIf(typed(flags, "grant-python"), &settings.Grants.Python, f.GrantPython)
	return settings
}

func setIf[T any](given bool, setting *T, value T) {
	if given {
		*setting = value
	}
}

type createNamespaceCommand struct {
	oneNamespace
	namespaceFlags
}

func (c *createNamespaceCommand) Run(ctx context.Context, flags *kong.Context, out *terminal.Output) error {
	if err := c.Server.CreateNamespace(ctx, c.applyTo(flags, &model.Namespace{Name: c.Name})); err != nil {
		return err
	}
	return c.report(ctx, out, "Made")
}

type updateNamespaceCommand struct {
	oneNamespace
	namespaceFlags
}

func (c *updateNamespaceCommand) Run(ctx context.Context, flags *kong.Context, out *terminal.Output) error {
	settings, err := connect.NotEmpty(c.Server.Namespace(ctx, c.Name))
	if err == nil {
		err = c.Server.UpdateNamespace(ctx, c.applyTo(flags, settings))
	}
	if err != nil {
		return err
	}
	return c.report(ctx, out, "Changed")
}

type getNamespaceCommand struct{ oneNamespace }

func (c *getNamespaceCommand) Run(ctx context.Context, out *terminal.Output) error {
	settings, err := connect.NotEmpty(c.Server.Namespace(ctx, c.Name))
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(settings)
	default:
		printNamespaces(out, settings)
	}
	return nil
}

type listNamespacesCommand struct{ wholeServer }

func (c *listNamespacesCommand) Run(ctx context.Context, out *terminal.Output) error {
	list, err := c.Server.Namespaces(ctx)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(list)
	default:
		printNamespaces(out, list...)
	}
	return nil
}

func printNamespaces(out *terminal.Output, list ...*model.Namespace) {
	quota := func(most int) string {
		if most == 0 {
			return "-"
		}
		return strconv.Itoa(most)
	}
	rows := [][]string{{"NAME", "RETAIN", "MAX OPEN RUNS", "STARTS/S", "GRANTS", "DESCRIPTION"}}
	for _, n := range list {
		rows = append(rows, []string{n.Name, cmp.Or(n.Retain, "-"), quota(n.MaxOpenRuns), quota(n.StartsPerSecond), grantsOf(n), cmp.Or(n.Description, "-")})
	}
	out.Table(rows)
}

func grantsOf(n *model.Namespace) string {
	if n.Name == model.DefaultNamespace {
		return "all"
	}
	var words []string
	for kind, names := range map[string][]string{"events": n.Grants.Events, "env": n.Grants.Env, "providers": n.Grants.Providers, "connections": n.Grants.Connections} {
		if len(names) > 0 {
			words = append(words, kind+"="+strings.Join(names, ","))
		}
	}
	if n.Grants.Python {
		words = append(words, "python")
	}
	slices.Sort(words)
	return cmp.Or(strings.Join(words, " "), "-")
}

type deleteNamespaceCommand struct {
	oneNamespace
	Confirm string `placeholder:"NAME" help:"The name again, since this cannot be undone."`
}

func (c *deleteNamespaceCommand) Run(ctx context.Context, out *terminal.Output) error {
	if c.Confirm != c.Name {
		return fmt.Errorf("this removes all the data of the namespace: to go ahead, add --confirm %s", terminal.ShellWord(c.Name))
	}
	if err := c.Server.DeleteNamespace(ctx, c.Name); err != nil {
		return err
	}
	if c.JSON {
		out.JSON(map[string]string{"deleted": c.Name})
	} else {
		out.Line("Removed the namespace %s.", c.Name)
	}
	return nil
}
