package ai

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

type values = map[string]string

func lookUp(in values) Lookup {
	return func(_ context.Context, name string) (string, bool, error) { return in[name], in[name] != "", nil }
}

// open returns providers that may reach only loopback.
func open(t *testing.T, settings Settings, env, secrets values) *Providers {
	t.Helper()
	rules, _ := outbound.Parse([]string{"127.0.0.1"}, nil)
	ps, err := New(Options{Settings: settings, Outbound: rules, MaxReplyBytes: 4096, Secret: lookUp(secrets),
		LookupEnv: func(name string) (string, bool) { return env[name], env[name] != "" }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ps.Close)
	return ps
}

func TestAKeyIsPairedOnlyWithItsOwnAddress(t *testing.T) {
	serverKey, gateway := values{"OPENAI_API_KEY": "server"}, values{"OPENAI_API_KEY": "server", "OPENAI_BASE_URL": "http://gateway.test/v1/"}
	declared := Settings{Providers: values{"Team-AI": "messages:http://team.test", "saas": "openai"}, ProviderKeys: values{"team-ai": "flag"}}
	for _, c := range []struct {
		about, name, baseURL string
		env, home, own       values
		granted              bool
		want                 string
	}{
		{about: "a preset, in any case", name: "OpenAI", env: serverKey, want: "https://api.openai.com/v1 server"},
		{about: "a secret before a variable", name: "openai", env: serverKey, home: values{"OPENAI_API_KEY": "stored"}, want: "https://api.openai.com/v1 stored"},
		{about: "an address with a version", name: "openai", env: gateway, want: "http://gateway.test/v1/ server"},
		{about: "a baseUrl", name: "openai", baseURL: "http://other.test/x", env: gateway, want: "http://other.test/x/v1 "},
		{about: "a secret's address", name: "openai", env: gateway, home: values{"OPENAI_BASE_URL": "http://other.test"}, want: "http://other.test/v1 "},
		{about: "no key", name: "anthropic", env: serverKey, want: "set the secret or variable ANTHROPIC_API_KEY"},
		{about: "no address", name: "azure_openai", want: "set the secret or variable AZURE_OPENAI_ENDPOINT"},
		{about: "an alias", name: "vertex_ai", env: values{"GEMINI_API_KEY": "g"}, want: "https://generativelanguage.googleapis.com/v1beta g"},
		{about: "a bare host", name: "ollama", env: values{"OLLAMA_HOST": "box.test"}, want: "http://box.test:11434/v1 "},
		{about: "declared", name: "TEAM-ai", want: "http://team.test/v1 flag"},
		{about: "declared after a preset", name: "saas", env: values{"SAAS_API_KEY": "s", "OPENAI_API_KEY": "server"}, want: "https://api.openai.com/v1 s"},
		{about: "not with the preset's key", name: "saas", env: serverKey, want: "variable SAAS_API_KEY"},
		{about: "unknown", name: "opnai", want: "declare it with --provider"},
		{about: "unsupported", name: "Bedrock", want: "Bedrock is not supported"},
		{about: "no URL", name: "openai", baseURL: "file:///x", want: "baseUrl of the provider openai"},

		{about: "not granted", name: "openai", env: gateway, own: values{}, want: "not granted"},
		{about: "granted", name: "openai", env: gateway, own: values{}, granted: true, want: "http://gateway.test/v1/ server"},
		{about: "granted a secret", name: "openai", home: serverKey, own: values{}, granted: true, want: "https://api.openai.com/v1 server"},
		{about: "its own key", name: "openai", env: gateway, own: values{"OPENAI_API_KEY": "own"}, want: "https://api.openai.com/v1 own"},
		{about: "its own address", name: "openai", env: gateway, home: serverKey, own: values{"OPENAI_BASE_URL": "http://own.test"}, granted: true, want: "http://own.test/v1 "},
		{about: "its key for the server's address", name: "team-ai", own: values{"TEAM_AI_API_KEY": "own"}, want: "not granted"},
		{about: "a baseUrl needs no grant", name: "openai", baseURL: "http://own.test", env: gateway, own: values{}, want: "http://own.test/v1 "},
	} {
		ps := open(t, declared, c.env, c.home)
		if c.own != nil {
			ps = ps.Restricted(lookUp(c.own), func(string) error {
				if c.granted {
					return nil
				}
				return fault.Invalid("not granted")
			})
		}
		if e, err := ps.Endpoint(t.Context(), c.name, c.baseURL); err != nil && (!errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: %v", c.about, err)
		} else if err == nil && e.root.String()+" "+e.key != c.want {
			t.Errorf("%s: got %s %s", c.about, e.root, e.key)
		}
	}
}

func TestBadSettingsAreRefusedWithoutTheirSecrets(t *testing.T) {
	for want, settings := range map[string]Settings{
		"expected PROTOCOL:URL": {Providers: values{"a": "http://user:hunter2@a.test"}},
		"must be a URL":         {Providers: values{"a": "responses"}},
		"a name is":             {Providers: values{"a b": "openai"}},
		"twice":                 {Providers: values{"a": "openai", "A": "openai"}},
		"neither a preset":      {ProviderKeys: values{"a": "hunter2"}},
	} {
		if _, err := New(Options{Settings: settings}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

// post returns the pauses that it would have made, without their jitter.
func post(t *testing.T, preset, address string) (pauses []time.Duration, _ error) {
	t.Helper()
	ps := open(t, Settings{Providers: values{"p": preset + ":" + address}, ProviderKeys: values{"p": "hunter2"}}, nil, nil)
	ps.client.sleep = func(_ context.Context, pause time.Duration) bool {
		pauses = append(pauses, pause.Truncate(maxJitter))
		return true
	}
	e, err := ps.Endpoint(t.Context(), "p", "")
	if err == nil {
		_, err = e.Post(t.Context(), "/responses", values{})
	}
	return pauses, err
}

func TestWhatIsRepeated(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		reply  aitest.Reply
		pauses []time.Duration
		want   string
	}{
		{aitest.Reply{Status: 529, Body: "overloaded"}, []time.Duration{s, 2 * s, 4 * s}, "529: overloaded"},
		{aitest.Reply{Status: 429, Header: values{"Retry-After": "600"}}, []time.Duration{30 * s, 30 * s, 30 * s}, "429 Too Many Requests"},
		{aitest.Reply{Status: 429, Header: values{"Retry-After-Ms": "1500", "Retry-After": "2"}}, []time.Duration{1500e6, 1500e6, 1500e6}, "429"},
		{aitest.Reply{Status: 429, Body: `{"error":{"details":[{},{"retryDelay":"7s"}]}}`}, []time.Duration{7 * s, 7 * s, 7 * s}, "retryDelay"},
		{aitest.Reply{Status: 501}, nil, "501"},
		{aitest.Reply{Status: 401, Body: "wrong key hunter2"}, nil, "wrong key ***"},
		{aitest.Reply{Status: 302, Header: values{"Location": "/elsewhere"}}, nil, "302"},
		{aitest.Reply{Body: strings.Repeat(" ", 5000)}, nil, "--max-http-response"},
	} {
		provider := aitest.New(t, aitest.InOrder(c.reply))
		pauses, err := post(t, "openai", provider.URL)
		if err == nil || !strings.Contains(err.Error(), c.want) || !slices.Equal(pauses, c.pauses) || len(provider.Requests()) != len(pauses)+1 {
			t.Errorf("%s: got %v after %v and %d requests", c.want, err, pauses, len(provider.Requests()))
		}
	}
}

func TestAnErrorQuotesNoCredentialOfTheAddress(t *testing.T) {
	provider := aitest.New(t, aitest.InOrder(aitest.Reply{Status: 404, Body: "no /v1/responses?code=open%2Bsesame&v=1 for me:swordfish"}))
	_, err := post(t, "openai", strings.Replace(provider.URL, "//", "//me:swordfish@", 1)+"?code=open%2Bsesame&v=1")
	if err == nil || !strings.HasSuffix(err.Error(), "?code=***&v=1 for me:***") {
		t.Errorf("got %v", err)
	}
}

func TestAKeyFollowsNoRedirectToAnotherOrigin(t *testing.T) {
	other := aitest.New(t, aitest.InOrder(aitest.Reply{}))
	for preset, header := range (values{"openai": "Authorization", "anthropic": "X-Api-Key", "gemini": "X-Goog-Api-Key", "azure_openai": "Api-Key"}) {
		provider := aitest.New(t, aitest.InOrder(
			aitest.Reply{Status: http.StatusTemporaryRedirect, Header: values{"Location": "/moved"}},
			aitest.Reply{Status: http.StatusTemporaryRedirect, Header: values{"Location": other.URL + "/responses"}}))
		if _, err := post(t, preset, provider.URL); err == nil || !strings.Contains(err.Error(), "its key is not configured") {
			t.Errorf("%s: got %v", preset, err)
		}
		if got := provider.Requests(); len(got) != 2 || !strings.HasSuffix(got[1].Header.Get(header), "hunter2") {
			t.Errorf("%s: the provider got %+v", preset, got)
		}
	}
	if got := other.Requests(); len(got) > 0 {
		t.Errorf("the other server got %+v", got)
	}
}

func TestTheOutboundRulesHoldForProvidersAndMedia(t *testing.T) {
	provider := aitest.New(t, aitest.InOrder(aitest.Reply{}))
	rules, _ := outbound.Parse(nil, []string{"127.0.0.1"})
	ps, _ := New(Options{Settings: Settings{Providers: values{"p": "responses:" + provider.URL}}, Outbound: rules})
	e, _ := ps.Endpoint(t.Context(), "p", "")
	_, posted := e.Post(t.Context(), "/responses", nil)
	_, fetched := e.Fetch(t.Context(), provider.URL)
	if !errors.Is(posted, outbound.ErrDenied) || !errors.Is(fetched, outbound.ErrDenied) || len(provider.Requests()) > 0 {
		t.Errorf("got %v and %v", posted, fetched)
	}
}

func TestLargeRepliesTakeTurns(t *testing.T) {
	provider := aitest.New(t, aitest.InOrder(aitest.Reply{Body: strings.Repeat(" ", spool.MemoryBytes/2+1)}))
	ps := open(t, Settings{}, nil, nil)
	ps.client.maxBytes = spool.MemoryBytes
	fetch := func(ctx context.Context) (*Endpoint, error) {
		e, _ := ps.Endpoint(ctx, "openai", provider.URL)
		_, err := e.Fetch(t.Context(), provider.URL)
		return e, err
	}
	first, err := fetch(t.Context())
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	ps.client.sleep = func(context.Context, time.Duration) bool { return false }
	_, beside := fetch(impatient)
	first.Release()
	if _, after := fetch(t.Context()); err != nil || !errors.Is(beside, context.DeadlineExceeded) || after != nil {
		t.Errorf("got %v, then %v, then %v", err, beside, after)
	}
}

func TestStatusesProbeOnlyAConfiguredOllama(t *testing.T) {
	server := aitest.New(t, aitest.InOrder(aitest.Reply{Body: "{}"}))
	all, err := open(t, Settings{}, values{"OLLAMA_BASE_URL": server.URL, "LITELLM_BASE_URL": server.URL + "/token?k=1"}, nil).Statuses(t.Context())
	for _, p := range all.Providers {
		configured := p.Name == "ollama" || p.Name == "litellm"
		if p.Configured != configured || configured && p.BaseURL != server.URL || (p.Reachable != nil && *p.Reachable) != (p.Name == "ollama") {
			t.Errorf("got %+v", p)
		}
	}
	if err != nil || len(all.Providers) != len(presets) || len(server.Requests()) != 1 {
		t.Errorf("got %v, %v and %d requests", all, err, len(server.Requests()))
	}
}
