package http

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

var (
	uriOrigin = regexp.MustCompile(`^(?i)(https?:)?//[^/?#]+`)
	// An escape, to be kept, or one character that cannot follow a URI's host.
	uriSuspect = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^A-Za-z0-9\-._~:/?#@!$&'()*+,;=]`)
	// The slashes of a URI within a path, as a proxy takes it, are not a slip.
	slashes = regexp.MustCompile(`(?i)\bhttps?://|//+`)
)

func parseURI(uri string) (*url.URL, error) {
	if uri == "" {
		return nil, errors.New("uri is missing")
	}
	origin := uriOrigin.FindString(uri)
	path := uri[len(origin):]
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	parsed, err := url.Parse(origin + escape(joinSlashes(path)+uri[len(origin)+len(path):]))
	if err != nil || parsed.Scheme == "" || origin == "" || parsed.Hostname() == "" {
		return nil, errors.New("uri must start with http:// or https:// and a valid host")
	}
	return parsed, nil
}

// joinSlashes mends a path that was put after a base which ends in a slash.
func joinSlashes(path string) string {
	return slashes.ReplaceAllStringFunc(path, func(match string) string {
		if strings.Contains(match, ":") {
			return match
		}
		return "/"
	})
}

func escapeLocation(location string) string {
	origin := uriOrigin.FindString(location)
	return origin + escape(location[len(origin):])
}

func escape(text string) string {
	return uriSuspect.ReplaceAllStringFunc(text, func(suspect string) string {
		if len(suspect) == len("%20") && suspect[0] == '%' {
			return suspect
		}
		return url.PathEscape(suspect)
	})
}
