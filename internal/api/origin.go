package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// checkOrigin keeps web pages from driving a server that has no keys. With keys there is no need: a browser sends none by itself.
// http.CrossOriginProtection will not do, since it passes every GET, and a poll is one.
func checkOrigin(r *http.Request, anyHost bool) error {
	// A page whose own name is made to resolve to loopback has the same origin, but must send that name.
	if !anyHost && !isLoopbackHost(r.Host) {
		return fault.New(errForbidden,
			"a server without keys answers only to localhost, not to %.200q: make a key with attacca keys create, or pass --no-auth", r.Host)
	}
	if isCrossOrigin(r) {
		return fault.New(errForbidden, "a server without keys takes no request from a web page of another origin")
	}
	return nil
}

func isLoopbackHost(host string) bool {
	name := strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback()
	}
	return name == "" || name == "localhost" || strings.HasSuffix(name, ".localhost") // no browser leaves it out
}

func isCrossOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	_, host, _ := strings.Cut(origin, "://")
	return host == "" || !strings.EqualFold(host, r.Host)
}
