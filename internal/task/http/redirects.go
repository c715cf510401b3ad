package http

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const (
	maxRedirects = 10
	// A busy server is asked again after defaultRetryAfter, or when it says. Past maxRetryAfter that is left to the task's retries.
	defaultRetryAfter, maxRetryAfter = time.Second, time.Minute
)

// impersonal lists the headers that may follow a redirect to another origin.
var impersonal = []string{"Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "Content-Type", "Content-Encoding", "Range", "User-Agent"}

// reply is a response whose body has yet to be read.
type reply struct {
	*http.Response
	// head is how it began on the wire, if that is known.
	head []byte
}

// exchange is the requests of one call. Its call changes with each redirect.
type exchange struct {
	call
	transport *sendOnce
	watch     *progress
	cookies   http.CookieJar
}

// run returns the reply that ends the call.
func (x *exchange) run(ctx context.Context) (reply, error) {
	for redirects, repeated := 0, false; ; {
		r, err := x.send(ctx)
		if err != nil {
			return r, err
		}
		x.keepCookies(r.Response)
		switch pause, busy := x.retryAfter(r.Response); {
		case x.accepts(r.StatusCode):
			return r, nil
		case busy && !repeated && !x.takesAny:
			_ = r.Body.Close()
			repeated, err = true, x.watch.pause(ctx, pause)
		case isRedirect(r.Response):
			_ = r.Body.Close()
			redirects++
			if redirects > maxRedirects {
				return r, fmt.Errorf("more than %d redirects", maxRedirects)
			}
			err = x.follow(r.Response)
		default:
			return r, nil
		}
		if err != nil {
			return r, err
		}
	}
}

// send waits for as long as this machine has no socket to give. Nothing has been sent then.
func (x *exchange) send(ctx context.Context) (reply, error) {
	for {
		head := new(tap)
		response, err := x.transport.send(x.request(ctx), head, x.watch.abort) //nolint:bodyclose // the reply holds it
		if err == nil {
			return reply{response, head.close()}, nil
		}
		if !outbound.IsShortage(err) {
			return reply{}, cmp.Or(context.Cause(ctx), err)
		}
		if err := x.watch.pause(ctx, outbound.ShortagePause); err != nil {
			return reply{}, err
		}
	}
}

func (x *exchange) request(ctx context.Context) *http.Request {
	request := &http.Request{Method: x.method, URL: x.url, Host: x.header.Get("Host"), Header: x.header.Clone()}
	if len(x.body) > 0 {
		request.GetBody = x.openBody
		request.Body, _ = x.openBody()
		request.ContentLength = int64(len(x.body))
	}
	if user := x.url.User; user != nil && x.header["Authorization"] == nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if x.cookies != nil {
		addCookies(request, x.cookies.Cookies(x.url))
	}
	x.spelling.apply(request.Header)
	return request.WithContext(ctx)
}

func (x *exchange) openBody() (io.ReadCloser, error) {
	body := io.NopCloser(bytes.NewReader(x.body))
	if len(x.body) > longUploadBytes {
		body = x.watch.reader(body)
	}
	return body, nil
}

func (x *exchange) keepCookies(response *http.Response) {
	if cookies := response.Cookies(); len(cookies) > 0 {
		if x.cookies == nil {
			x.cookies, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
		}
		x.cookies.SetCookies(x.url, cookies)
	}
}

// addCookies lets the server's cookies replace the task's own of the same name.
func addCookies(request *http.Request, cookies []*http.Cookie) {
	var pairs []string
	for pair := range strings.SplitSeq(request.Header.Get("Cookie"), ";") {
		pair = strings.TrimSpace(pair)
		if pair != "" && !slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return strings.HasPrefix(pair, c.Name+"=") }) {
			pairs = append(pairs, pair)
		}
	}
	if len(cookies) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
}

// retryAfter reports whether a request that changes nothing met a server that will soon have time.
func (x *exchange) retryAfter(response *http.Response) (pause time.Duration, busy bool) {
	reads := x.method == http.MethodGet || x.method == http.MethodHead
	if !reads || response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	pause, said := outbound.RetryAfter(response.Header, time.Now())
	if !said {
		pause = defaultRetryAfter
	}
	return pause, pause <= maxRetryAfter
}

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

func (x *exchange) follow(response *http.Response) error {
	next, err := x.url.Parse(escapeLocation(response.Header.Get("Location")))
	if err != nil || next.Scheme != "http" && next.Scheme != "https" || next.Hostname() == "" {
		return fmt.Errorf("%s: the Location is not an http or https URI", status(response))
	}
	if outbound.SameOrigin(x.url, next) {
		next.User = cmp.Or(next.User, x.url.User)
	} else {
		maps.DeleteFunc(x.header, func(name string, _ []string) bool { return !slices.Contains(impersonal, name) })
	}
	x.url = next
	if becomesGet(x.method, response.StatusCode) {
		x.method, x.body = http.MethodGet, nil
		maps.DeleteFunc(x.header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Content-") })
	}
	return nil
}

// becomesGet follows the Fetch standard. A PUT or DELETE that has moved must still be done.
func becomesGet(method string, status int) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodGet && method != http.MethodHead
	}
	return method == http.MethodPost && status <= http.StatusFound
}
