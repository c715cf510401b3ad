package route

import (
	"net/http"
	"strings"
)

// Origin is where a request's sender reaches the server: at the public URL, unless that is empty.
func Origin(publicURL string, r *http.Request) string {
	switch {
	case publicURL != "":
		return strings.TrimRight(publicURL, "/")
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
