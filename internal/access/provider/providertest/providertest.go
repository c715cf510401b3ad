// Package providertest runs a real OpenID Connect provider on loopback: zitadel/oidc, on that library's in-memory storage.
package providertest

import (
	"context"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

// The provider's clients: a confidential one for the console, and a public one for the device flow.
const (
	ClientID     = "console"
	ClientSecret = "made-up"
	CLIClientID  = "cli"
)

// Provider knows every user whose name lists their groups after it: ana+ops+dev is ana@example.com, of ops and dev.
// Its page asks only for that name.
type Provider struct {
	// Issuer names localhost, which to a browser is another site than a server on 127.0.0.1.
	Issuer string
	// Down makes it answer 503.
	Down atomic.Bool
	// Lifetime is that of ID tokens, in seconds.
	Lifetime atomic.Int64
	// Renewals counts the uses of refresh tokens.
	Renewals atomic.Int64

	t       testing.TB
	storage *storage.Storage
}

// Start returns a provider that stops with the test.
func Start(t testing.TB) *Provider {
	server := httptest.NewUnstartedServer(nil)
	p := &Provider{t: t, Issuer: fmt.Sprint("http://localhost:", server.Listener.Addr().(*net.TCPAddr).Port)}
	p.Lifetime.Store(3600)
	p.storage = storage.NewStorageWithClients(users{}, map[string]*storage.Client{
		ClientID: storage.WebClient(ClientID, ClientSecret), CLIClientID: storage.NativeClient(CLIClientID),
	})
	library, err := op.NewProvider(&op.Config{
		CryptoKey: [32]byte{1}, CodeMethodS256: true, GrantTypeRefreshToken: true,
		DeviceAuthorization: op.DeviceAuthorizationConfig{Lifetime: time.Minute, PollInterval: time.Second, UserFormPath: "/device", UserCode: op.UserCodeBase20},
	}, withGroups{p.storage, p}, op.StaticIssuer(p.Issuer), op.WithAllowInsecure())
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/", library)
	routes.HandleFunc("/favicon.ico", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("/login/username", func(w http.ResponseWriter, r *http.Request) {
		id := r.FormValue("authRequestID")
		if p.storage.CheckUsernamePassword(r.FormValue("user"), "", id) != nil {
			fmt.Fprintf(w, `<html><form><input type="hidden" name="authRequestID" value="%s"><input name="user" aria-label="User"></form>`, html.EscapeString(id))
			return
		}
		http.Redirect(w, r, op.AuthCallbackURL(library)(op.ContextWithIssuer(r.Context(), p.Issuer), id), http.StatusFound)
	})
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		if r.FormValue("grant_type") == string(oidc.GrantTypeRefreshToken) {
			p.Renewals.Add(1)
		}
		routes.ServeHTTP(w, r)
	})
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// Flags returns those with which attacca serve uses the provider, and gives groups roles.
func (p *Provider) Flags(roles ...string) []string {
	return []string{
		"--oidc-issuer", p.Issuer, "--oidc-client-id", ClientID, "--oidc-client-secret", ClientSecret, "--oidc-cli-client-id", CLIClientID,
		"--oidc-role", strings.Join(roles, ","),
	}
}

// Confirm answers a device flow's code as a user. Without a user it declines.
func (p *Provider) Confirm(code, user string) {
	answer := p.storage.DenyDeviceAuthorization
	if user != "" {
		answer = func(ctx context.Context, code string) error {
			return p.storage.CompleteDeviceAuthorization(ctx, code, user)
		}
	}
	if err := answer(p.t.Context(), code); err != nil {
		p.t.Fatal(err)
	}
}

// JWT signs a token for the console's client that is good for an hour, unless the claims say otherwise.
func (p *Provider) JWT(claims map[string]any) (signed string) {
	key, _ := p.storage.SigningKey(p.t.Context())
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: key.SignatureAlgorithm(), Key: jose.JSONWebKey{Key: key.Key(), KeyID: key.ID()}}, nil)
	if err == nil {
		usual := map[string]any{"iss": p.Issuer, "aud": ClientID, "sub": "subject", "exp": time.Now().Add(time.Hour).Unix()}
		signed, err = jwt.Signed(signer).Claims(usual).Claims(claims).Serialize()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return signed
}

type users struct{}

func (users) ExampleClientID() string               { return storage.ServiceUserID }
func (u users) GetUserByID(id string) *storage.User { return u.GetUserByUsername(id) }

func (users) GetUserByUsername(user string) *storage.User {
	if user == "" {
		return nil
	}
	return &storage.User{ID: user, Username: user}
}

// withGroups puts an address and groups into ID tokens.
type withGroups struct {
	*storage.Storage
	provider *Provider
}

func (s withGroups) SetUserinfoFromRequest(_ context.Context, info *oidc.UserInfo, request op.IDTokenRequest, _ []string) error {
	parts := strings.Split(request.GetSubject(), "+")
	info.Subject, info.Email, info.EmailVerified = request.GetSubject(), parts[0]+"@example.com", true
	info.AppendClaims("groups", parts[1:])
	return nil
}

// CreateAccessAndRefreshTokens notes the client of a device flow, without which the storage would refuse to renew.
func (s withGroups) CreateAccessAndRefreshTokens(ctx context.Context, request op.TokenRequest, current string) (string, string, time.Time, error) {
	if device, is := request.(*op.DeviceAuthorizationState); is {
		request = &storage.AuthRequest{ApplicationID: device.ClientID, UserID: device.Subject, Scopes: device.Scopes}
	}
	return s.Storage.CreateAccessAndRefreshTokens(ctx, request, current)
}

func (s withGroups) GetClientByClientID(ctx context.Context, id string) (op.Client, error) {
	found, err := s.Storage.GetClientByClientID(ctx, id)
	return client{found, s.provider}, err
}

// client may send people back to any port of 127.0.0.1, and may use the device flow.
type client struct {
	op.Client
	provider *Provider
}

func (client) RedirectURIGlobs() []string           { return []string{"http*://127.0.0.1:*/api/login/callback"} }
func (client) PostLogoutRedirectURIGlobs() []string { return nil }

func (c client) GrantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken, oidc.GrantTypeDeviceCode}
}

func (c client) IDTokenLifetime() time.Duration {
	return time.Duration(c.provider.Lifetime.Load()) * time.Second
}
