package outbound

import (
	"cmp"
	"net/url"
	"strings"
)

// SameOrigin reports whether credentials may follow a redirect. It also holds when a host sends its callers from plain HTTP to its own HTTPS.
func SameOrigin(from, to *url.URL) bool {
	endpoint := func(u *url.URL) string {
		return u.Scheme + ":" + cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	secured := endpoint(from) == "http:80" && endpoint(to) == "https:443"
	return strings.EqualFold(from.Hostname(), to.Hostname()) && (endpoint(from) == endpoint(to) || secured)
}
