package auth

import (
	"net/http"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

const (
	sessionCookie = "attacca_session"
	// flowCookie is followed by the flow's state, so that two tabs can sign in at once.
	flowCookie = "attacca_login_"
	// consoleHeader cannot be set by a page of another origin, since no reply allows CORS.
	consoleHeader = "X-Attacca-Console"
)

// checkFromConsole refuses a request to which a browser may have added the cookie for someone else. SameSite is not enough:
// it trusts sibling hosts and links from other programs, and some GETs have an effect. Over plain HTTP a browser
// does not say where a request is from, so the console sends a header of its own.
func checkFromConsole(r *http.Request) error {
	if site := r.Header.Get("Sec-Fetch-Site"); site == "same-origin" || site == "" && r.Header.Get(consoleHeader) != "" {
		return nil
	}
	return fault.New(ErrForbidden, "a session's cookie counts only in requests from the console's own pages")
}

// origin is where the browser reaches the server.
func (s *Service) origin(r *http.Request) string { return route.Origin(s.PublicURL, r) }

func (s *Service) secure(r *http.Request) bool {
	return strings.HasPrefix(strings.ToLower(s.origin(r)), "https:")
}

// cookieName has, under HTTPS, the prefix that keeps sibling hosts from setting the cookie.
func (s *Service) cookieName(r *http.Request, name string) string {
	if s.secure(r) {
		return "__Host-" + name
	}
	return name
}

func (s *Service) cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookieName(r, name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (s *Service) setCookie(r *route.Request, name, value string, lifetime time.Duration, sameSite http.SameSite) {
	cookie := http.Cookie{
		Name: s.cookieName(r.HTTP(), name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: s.secure(r.HTTP()), SameSite: sameSite,
	}
	r.Out.Header().Add("Set-Cookie", cookie.String())
}

func (s *Service) clearCookie(r *route.Request, name string) {
	s.setCookie(r, name, "", -time.Second, http.SameSiteLaxMode)
}
