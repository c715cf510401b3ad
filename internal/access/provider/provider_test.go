package provider

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/access/provider/providertest"
	"github.com/attacca-engine/attacca/internal/base/fault"
)

func TestMistakesInTheSettingsAreNamed(t *testing.T) {
	with := func(issuer string, roles ...string) Settings {
		return Settings{Issuer: issuer, ClientID: "c", Role: roles}
	}
	for want, settings := range map[string]Settings{
		"need --oidc-issuer": {ClientID: "c"},
		"--oidc-client-id":   {Issuer: "https://id.example"},
		"needs --oidc-role":  with("https://id.example"),
		"an https URL":       with("http://id.example", "a=admin"),
		"GROUP=ROLE":         with("https://id.example", "admin"),
		"the role must be":   with("https://id.example", "a=root"),
		"a namespace's name": with("https://id.example", "a=admin@"),
	} {
		if _, err := New(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", settings, err, want)
		}
	}
	if rule, err := parseRoleRule("cn=a@b,dc=c=admin@x+y"); fmt.Sprint(rule) != "{cn=a@b,dc=c admin [x y]}" {
		t.Errorf("got %v, %v", rule, err)
	}
}

func TestWhatAJWTMustSay(t *testing.T) {
	t.Parallel()
	remote, other := providertest.Start(t), providertest.Start(t)
	p, err := New(Settings{Issuer: remote.Issuer, ClientID: providertest.ClientID, Audience: []string{"api"}, GroupsClaim: "realm.roles", Role: []string{"a=admin"}})
	if err != nil {
		t.Fatal(err)
	}
	type claims = map[string]any
	for _, test := range []struct{ jwt, want string }{
		{remote.JWT(claims{"email": "ana@example.com", "realm": claims{"roles": []any{"a", 1, "b"}}}), "ana@example.com [a b] <nil>"},
		{remote.JWT(claims{"email": "ana@example.com", "email_verified": false, "realm.roles": "a"}), "subject [a] <nil>"},
		{remote.JWT(claims{"aud": []string{"shop", "api"}}), "subject [] <nil>"},
		{remote.JWT(claims{"aud": "shop"}), "not this server"},
		{remote.JWT(claims{"aud": nil}), "not this server"},
		{remote.JWT(claims{"iss": other.Issuer}), "different provider"},
		{remote.JWT(claims{"exp": 1}), "expired"},
		{remote.JWT(claims{"sub": "a\x00"}), "cannot be a person's name"},
		{other.JWT(claims{"iss": remote.Issuer}), "signature"},
		{"eyJhbGciOiJub25lIn0." + strings.Split(remote.JWT(claims{}), ".")[1] + ".", "malformed"},
	} {
		person, err := p.Verify(t.Context(), test.jwt)
		if got := fmt.Sprint(person.Name, " ", person.Groups, " ", err); !strings.Contains(got, test.want) || errors.Is(err, fault.ErrUnavailable) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}

	remote.Down.Store(true)
	if _, err := p.Verify(t.Context(), remote.JWT(claims{})); err != nil {
		t.Errorf("with the provider down, a JWT of a known key: %v", err)
	}
	if _, err := p.Verify(t.Context(), other.JWT(claims{})); !errors.Is(err, fault.ErrUnavailable) {
		t.Errorf("with the provider down, a JWT of an unknown key: %v", err)
	}
}
