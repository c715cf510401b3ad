package auth

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	loginPath    = "/api/login"
	callbackPath = "/api/login/callback"
	flowLifetime = 10 * time.Minute
	// maxNextBytes leaves the flow's cookie within what browsers keep.
	maxNextBytes = 2000
)

// The console has a text for each reason that it may be sent back with. It shows no text from a URL.
const (
	failedExpired     = "expired"
	failedNoRole      = "noRole"
	failedRefused     = "refused"
	failedUnavailable = "unavailable"
)

// pendingLogin is the content of a flowCookie.
type pendingLogin struct {
	provider.Flow
	Next []byte `json:"next"`
}

func (s *Service) loginRoutes() []route.Route {
	needed := route.Before(s.needProvider)
	return []route.Route{
		route.Returns("GET /api/login/options", route.Anyone, "Say how people can sign in", s.loginOptions),
		route.Does("GET "+loginPath, route.Anyone, "Redirect a browser to the identity provider", s.login, route.Text("next"), needed),
		route.Does("GET "+callbackPath, route.Anyone, "Begin the session of a browser that the provider sent back, and redirect it to the console", s.callback,
			route.Text("state"), route.Text("code"), route.Text("error"), route.Text("error_description"), needed),
		route.Does("POST /api/logout", route.Anyone, "End the browser's session, if it has one", s.logout),
	}
}

func (s *Service) needProvider(r *route.Request) error {
	if s.Provider == nil {
		return fault.NotFound("this server has no identity provider: see --oidc-issuer")
	}
	r.NoStore()
	return nil
}

func (s *Service) loginOptions(r *route.Request) (options model.LoginOptions, _ error) {
	if s.Provider != nil {
		options.Provider, options.LoginURL = new(s.Provider.Describe()), s.origin(r.HTTP())+loginPath
	}
	return options, nil
}

func (s *Service) login(r *route.Request) error {
	next := localPath(r.Text("next"))
	flow, page, err := s.Provider.Begin(r.Ctx, s.origin(r.HTTP())+callbackPath)
	if err != nil {
		return s.sendBack(r, next, failedUnavailable, err)
	}
	pending := base64.RawURLEncoding.EncodeToString(entries.Encode(pendingLogin{flow, []byte(next)}))
	s.setCookie(r, flowCookie+flow.State, pending, flowLifetime, http.SameSiteLaxMode) // it must come back from the provider's site
	return redirect(r, page)
}

func (s *Service) callback(r *route.Request) error {
	var pending pendingLogin
	kept, _ := base64.RawURLEncoding.DecodeString(s.cookie(r.HTTP(), flowCookie+r.Text("state")))
	if json.Unmarshal(kept, &pending) != nil || pending.State != r.Text("state") {
		return s.sendBack(r, "/", failedExpired, errors.New("this browser began no such sign-in, or took too long"))
	}
	s.clearCookie(r, flowCookie+pending.State)
	next := localPath(string(pending.Next))
	if r.Text("error") != "" {
		return s.sendBack(r, next, failedRefused, fmt.Errorf("the provider answered %.100q: %.300q", r.Text("error"), r.Text("error_description")))
	}
	person, err := s.Provider.Finish(r.Ctx, s.origin(r.HTTP())+callbackPath, pending.Flow, r.Text("code"))
	if errors.Is(err, fault.ErrUnavailable) {
		return s.sendBack(r, next, failedUnavailable, err)
	} else if err != nil {
		return s.sendBack(r, next, failedRefused, err)
	}
	if _, err := s.callerOf(person, ErrForbidden); err != nil {
		return s.sendBack(r, next, failedNoRole, err)
	}
	secret, err := s.Sessions.begin(person)
	if err != nil {
		return s.sendBack(r, next, failedUnavailable, err)
	}
	s.report(methodProvider, resultOK)
	s.Logger.Info("signed in", "name", person.Name, "address", r.HTTP().RemoteAddr)
	s.setCookie(r, sessionCookie, secret, s.Sessions.lifetime, http.SameSiteStrictMode)
	return redirect(r, next)
}

// sendBack returns a browser to the console with the reason that it has no session. The cause goes to the log,
// unless the address has failed so often that it would fill it.
func (s *Service) sendBack(r *route.Request, next, reason string, cause error) error {
	if reason == failedUnavailable {
		s.report(methodProvider, resultUnavailable)
	} else {
		cause = s.refuse(r.HTTP(), methodProvider, "", cause)
	}
	if !errors.Is(cause, ErrTooManyFailures) {
		s.Logger.Warn("a sign-in failed", "address", r.HTTP().RemoteAddr, "error", cause)
	}
	page, _, _ := strings.Cut(next, "#")
	return redirect(r, page+"#login="+reason)
}

func (s *Service) logout(r *route.Request) error {
	secret := s.cookie(r.HTTP(), sessionCookie)
	if s.Provider == nil || secret == "" {
		return nil
	}
	if err := checkFromConsole(r.HTTP()); err != nil {
		return err
	}
	if err := s.Sessions.end(r.Ctx, secret); err != nil {
		return err
	}
	s.clearCookie(r, sessionCookie)
	return nil
}

// localPath returns next if it stays on this server, and otherwise the root. Browsers read \ as /, and drop tabs.
func localPath(next string) string {
	_, err := url.Parse(next) // it refuses control characters
	if err != nil || len(next) > maxNextBytes || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.HasPrefix(next, `/\`) {
		return "/"
	}
	return next
}

func redirect(r *route.Request, location string) error {
	r.Out.Header().Set("Location", location)
	r.Status = http.StatusSeeOther
	return nil
}
