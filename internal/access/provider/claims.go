package provider

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/attacca-engine/attacca/internal/core/validate"
)

// Person is what the provider says of someone. Its JSON is a storage format.
type Person struct {
	Issuer  string   `json:"issuer"`
	Name    string   `json:"name"`
	Groups  []string `json:"groups,omitempty"`
	Expires int64    `json:"expires"`
}

func (p *Provider) personIn(token *oidc.IDToken) (Person, error) {
	var claims map[string]any
	if err := token.Claims(&claims); err != nil {
		return Person{}, err
	}
	// Anyone can type another's address. Some providers write the flag as text.
	if verified := claims["email_verified"]; verified == false || verified == "false" {
		delete(claims, "email")
	}
	name, _ := claim(claims, cmp.Or(p.settings.NameClaim, "email")).(string)
	person := Person{Issuer: p.settings.Issuer, Name: cmp.Or(name, token.Subject), Expires: token.Expiry.UnixMilli()}
	if person.Name == "" || validate.Name("name", person.Name) != nil {
		return Person{}, fmt.Errorf("%.100q cannot be a person's name", person.Name)
	}
	switch groups := claim(claims, cmp.Or(p.settings.GroupsClaim, "groups")).(type) {
	case string:
		person.Groups = []string{groups}
	case []any:
		for _, group := range groups {
			if name, isText := group.(string); isText {
				person.Groups = append(person.Groups, name)
			}
		}
	}
	return person, nil
}

// claim takes a name whole, since it may be a URL, and failing that as a path such as realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, found := claims[name]; found {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, nested := claims[outer].(map[string]any); nested {
		return claim(inner, rest)
	}
	return nil
}
