package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/login"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

// useLogin has a command act as the person who signed in to its server, if any has.
func (c credentials) useLogin(server *connect.Server) error {
	file, err := login.FileOf(server.Root())
	if err != nil || !file.Exists() {
		return nil //nolint:nilerr // a user without a home folder has not signed in
	}
	toProvider, err := provider.NewHTTPClient(c.CA)
	client.WithTransport(&login.Transport{Next: server.Transport, File: file, Provider: toProvider})(server.Client)
	return err
}

// loginTarget is the flags of a command that makes or ends a sign-in, and so does not use one.
type loginTarget struct {
	Server connect.Server `env:"ATTACCA_SERVER" default:"http://127.0.0.1:8080" help:"The server's address, with or without /api."`
	CA     string         `name:"ca" env:"ATTACCA_CA" placeholder:"FILE" predictor:"file" help:"Check an https server against these PEM certificates, and trust them for its identity provider."`
}

func (t *loginTarget) open() (file login.File, toProvider *http.Client, err error) {
	if err = (credentials{CA: t.CA}).trust(&t.Server); err == nil {
		file, err = login.FileOf(t.Server.Root())
	}
	if err == nil {
		toProvider, err = provider.NewHTTPClient(t.CA)
	}
	return file, toProvider, err
}

type loginCommand struct{ loginTarget }

func (c *loginCommand) Run(ctx context.Context, out *terminal.Output) error {
	file, toProvider, err := c.open()
	if err != nil {
		return err
	}
	var options model.LoginOptions
	if err := c.Server.Ask(ctx, &options, connect.Request{Method: http.MethodGet, Path: []string{"login", "options"}}); err != nil {
		return err
	}
	if options.Provider == nil {
		return fmt.Errorf("%s has no identity provider: use a key, in ATTACCA_KEY", c.Server.Address)
	}
	signedIn, err := login.New(ctx, toProvider, *options.Provider, func(page, code string) {
		out.Note("To sign in to %s, open %s and confirm the code %s", c.Server.Address, page, code)
	})
	if err != nil {
		return err
	}
	client.WithKey(signedIn.IDToken)(c.Server.Client)
	identity, err := connect.NotEmpty(c.Server.WhoAmI(ctx))
	if err != nil {
		return c.Server.Reword(ctx, err)
	}
	if err := file.Save(ctx, signedIn); err != nil {
		return err
	}
	out.Line("Signed in to %s as %s.", c.Server.Address, identity.Name)
	if signedIn.RefreshToken == "" {
		out.Note("The provider gave no refresh token, so this ends at %s.", terminal.Time(signedIn.Expires.UnixMilli()))
	}
	if os.Getenv("ATTACCA_KEY") != "" {
		out.Note("ATTACCA_KEY is set, and commands use that key until you unset it.")
	}
	return nil
}

type logoutCommand struct{ loginTarget }

func (c *logoutCommand) Run(ctx context.Context, out *terminal.Output) error {
	file, toProvider, err := c.open()
	if err != nil {
		return err
	}
	was, err := file.Remove(ctx)
	switch {
	case err != nil:
		return err
	case was == nil:
		out.Line("Nobody is signed in to %s.", c.Server.Address)
		return nil
	}
	if err := was.Revoke(ctx, toProvider); err != nil {
		out.Note("The identity provider could not be told: %v", err)
	}
	out.Line("Signed out of %s.", c.Server.Address)
	return nil
}

type whoamiCommand struct{ target }

func (c *whoamiCommand) Run(ctx context.Context, out *terminal.Output) error {
	identity, err := connect.NotEmpty(c.Server.WhoAmI(ctx))
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(identity)
	case !identity.KeysOn:
		out.Line("%s is open: anyone who reaches it is an admin.", c.Server.Address)
	default:
		out.Table([][]string{
			{"NAME", "ROLE", "NAMESPACES", "GROUPS"},
			{identity.Name, string(identity.Role), listOr(identity.Namespaces, "all"), listOr(identity.Groups, "-")},
		})
	}
	return nil
}

func listOr(names []string, none string) string { return cmp.Or(strings.Join(names, ","), none) }
