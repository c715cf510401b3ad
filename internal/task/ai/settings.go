package ai

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Settings declares the settings of model providers, as server.Config describes.
type Settings struct {
	NoAI         bool              `name:"no-ai" env:"ATTACCA_NO_AI" shown:"" help:"Leave model, MCP and agent tasks to workers, in the runs that start on this node."`
	Providers    map[string]string `name:"provider" env:"ATTACCA_PROVIDER" mapsep:"," placeholder:"NAME=PROTOCOL:URL" help:"Declares a model provider. The protocol is responses, chat-completions, messages, gemini or the name of a preset."`
	ProviderKeys map[string]string `name:"provider-key" env:"ATTACCA_PROVIDER_KEY" mapsep:"," placeholder:"NAME=KEY" help:"A provider's key; by default the secret or variable NAME_API_KEY."`
}

// table returns the declared providers, and then the presets that they do not replace.
func (s Settings) table() ([]provider, error) {
	var table []provider
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		p, err := declare(strings.ToLower(name), s.Providers[name])
		if _, twice := named(table, p.name); twice && err == nil {
			err = errors.New("it is declared twice, since names match in any case")
		}
		if err != nil {
			return nil, fmt.Errorf("--provider %.64s: %w", name, err)
		}
		table = append(table, p)
	}
	for _, p := range presets {
		if _, replaced := named(table, p.name); !replaced {
			p.preset = p.name
			table = append(table, p)
		}
	}
	for name, key := range s.ProviderKeys {
		p, found := find(table, name)
		if !found {
			return nil, fmt.Errorf("--provider-key: %.20q is neither a preset nor declared by --provider", name)
		}
		p.key = key
	}
	return table, nil
}

func declare(name, value string) (provider, error) {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return provider{}, errors.New("a name is 1 to 64 letters, digits, '_' or '-'")
	}
	like, address, _ := strings.Cut(value, ":")
	base, isPreset := find(presets, like)
	if !isPreset {
		if base, _ = find(protocols, like); base == nil {
			return provider{}, fmt.Errorf("expected PROTOCOL:URL, but %.20q is not responses, chat-completions, messages, gemini or a preset", like)
		}
	}
	p := *base
	if isPreset {
		p.preset = base.name
	}
	if p.name != name {
		p.name, p.keyName = name, strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_API_KEY"
	}
	p.addressNames, p.address, p.declared = nil, cmp.Or(address, p.address), address != ""
	_, err := p.root(p.address)
	return p, err
}

func named(table []provider, name string) (*provider, bool) {
	if at := slices.IndexFunc(table, func(p provider) bool { return p.name == name }); at >= 0 {
		return &table[at], true
	}
	return nil, false
}

// find matches a name, or else an alias, in any case.
func find(table []provider, name string) (*provider, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	if p, found := named(table, name); found {
		return p, true
	}
	return named(table, aliases[name])
}

var versioned = regexp.MustCompile(`/v\d[^/]*(/|$)`)

// root returns the URL that a protocol's paths follow. Its error never repeats the address, which may hold a password.
func (p *provider) root(address string) (*url.URL, error) {
	if address = strings.TrimSpace(address); p.preset == ollama && !strings.Contains(address, "://") { // as OLLAMA_HOST is written
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort(address, "11434")
		}
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("the address must be a URL that starts with http:// or https://")
	}
	if u.Path = cmp.Or(u.Path, "/"); !versioned.MatchString(u.Path) {
		u = u.JoinPath(p.prefix)
	}
	return u, nil
}
