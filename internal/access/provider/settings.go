package provider

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"reflect"
)

// Settings declares those of OpenID Connect, as server.Config describes. The zero value has no provider.
type Settings struct {
	Issuer       string   `name:"oidc-issuer" env:"ATTACCA_OIDC_ISSUER" placeholder:"URL" shown:"" help:"Let people sign in with this OpenID Connect provider. The server is then never open."`
	ClientID     string   `name:"oidc-client-id" env:"ATTACCA_OIDC_CLIENT_ID" placeholder:"ID" shown:"" help:"The console's client at the provider."`
	ClientSecret string   `name:"oidc-client-secret" env:"ATTACCA_OIDC_CLIENT_SECRET" placeholder:"SECRET" help:"That client's secret, unless it is a public client."`
	CLIClientID  string   `name:"oidc-cli-client-id" env:"ATTACCA_OIDC_CLI_CLIENT_ID" placeholder:"ID" shown:"" help:"The public client of attacca login. By default, the console's."`
	Role         []string `name:"oidc-role" env:"ATTACCA_OIDC_ROLE" placeholder:"GROUP=ROLE[@NAMESPACE+...]" shown:"" help:"Gives a group a role, in the namespaces named or else in all."`
	Audience     []string `name:"oidc-audience" env:"ATTACCA_OIDC_AUDIENCE" placeholder:"AUD" shown:"" help:"The audiences of JWTs that the API takes, beside the two clients."`
	Scopes       []string `name:"oidc-scopes" env:"ATTACCA_OIDC_SCOPES" placeholder:"SCOPE" help:"The scopes to ask for beside openid. By default profile, email and, if the provider lists it, groups."`
	NameClaim    string   `name:"oidc-name-claim" env:"ATTACCA_OIDC_NAME_CLAIM" placeholder:"CLAIM" help:"The claim that names a person. By default, email."`
	GroupsClaim  string   `name:"oidc-groups-claim" env:"ATTACCA_OIDC_GROUPS_CLAIM" placeholder:"CLAIM" help:"The claim that lists a person's groups. By default, groups."`
	CA           string   `name:"oidc-ca" env:"ATTACCA_OIDC_CA" placeholder:"FILE" predictor:"file" help:"PEM certificates to trust for the provider, beside the system's."`
}

func (s Settings) isZero() bool { return reflect.ValueOf(s).IsZero() }

func (s Settings) check() error {
	switch {
	case s.Issuer == "":
		return errors.New("the other --oidc settings need --oidc-issuer")
	case s.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	case len(s.Role) == 0:
		return errors.New("--oidc-issuer needs --oidc-role, such as ops=admin: without one nobody could sign in")
	}
	if err := checkAddress(s.Issuer); err != nil {
		return fmt.Errorf("--oidc-issuer: %w", err)
	}
	return nil
}

// checkAddress refuses an address at which someone on the network could pose as the provider.
func checkAddress(address string) error {
	parsed, err := url.Parse(address)
	if err == nil && parsed.Host != "" {
		ip, _ := netip.ParseAddr(parsed.Hostname())
		if parsed.Scheme == "https" || parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost") {
			return nil
		}
	}
	return fmt.Errorf("%.200q must be an https URL, or an http URL on loopback", address)
}
