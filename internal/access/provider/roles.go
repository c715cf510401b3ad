package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/namespace"
	"github.com/attacca-engine/attacca/model"
)

// roleRule gives a group a role in some namespaces, or in all if they are nil.
type roleRule struct {
	group      string
	role       model.Role
	namespaces []string
}

// parseRoleRule cuts at the last =, since a directory's names for groups contain that sign.
func parseRoleRule(text string) (rule roleRule, err error) {
	at := strings.LastIndex(text, "=")
	if at <= 0 {
		return rule, fmt.Errorf("--oidc-role %q must look like GROUP=ROLE or GROUP=ROLE@NAMESPACE+NAMESPACE", text)
	}
	role, namespaces, limited := strings.Cut(text[at+1:], "@")
	rule.group, rule.role = text[:at], model.Role(role)
	if !model.Known(rule.role) {
		return rule, fmt.Errorf("--oidc-role %q: the role must be viewer, worker, operator or admin", text)
	}
	if limited {
		rule.namespaces = strings.Split(namespaces, "+")
	}
	for _, name := range rule.namespaces {
		if !namespace.ValidName(name) {
			return rule, fmt.Errorf("--oidc-role %q: a namespace's name %s", text, namespace.NameRule)
		}
	}
	return rule, nil
}

// KeysOf returns what a person may do: a key for each rule of each of their groups.
func (p *Provider) KeysOf(person Person) (keys []model.Key) {
	for _, rule := range p.rules {
		if person.Issuer == p.settings.Issuer && slices.Contains(person.Groups, rule.group) {
			keys = append(keys, model.Key{Name: person.Name, Role: rule.role, Namespaces: rule.namespaces, Expires: person.Expires})
		}
	}
	return keys
}
