package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/access/provider/providertest"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

// visitor sends requests with the same headers and cookies.
type visitor struct {
	t      *testing.T
	header http.Header
	jar    http.CookieJar
}

func bearerOf(t *testing.T, credential string) visitor {
	return visitor{t: t, header: http.Header{"Authorization": {"Bearer " + credential}}}
}

func newBrowser(t *testing.T) visitor {
	jar, _ := cookiejar.New(nil)
	return visitor{t, http.Header{"Sec-Fetch-Site": {"same-origin"}}, jar}
}

// send follows no redirect. It returns the reply, whose body has been read, and its status and body as text.
func (v visitor) send(method, address, body string) (http.Response, string) {
	v.t.Helper()
	request, _ := http.NewRequest(method, address, strings.NewReader(body))
	request.Header, request.Close = v.header.Clone(), true
	reply, err := (&http.Client{Jar: v.jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return *reply, fmt.Sprint(reply.StatusCode, " ", string(text))
}

// want checks a reply's status and body against a pattern, and returns the body.
func (v visitor) want(pattern, method, address, body string) string {
	v.t.Helper()
	_, got := v.send(method, address, body)
	if !regexp.MustCompile("^" + pattern).MatchString(got) {
		v.t.Fatalf("%s %s %s: got %s, want %s", method, address, body, got, pattern)
	}
	return got[len("200 "):]
}

func (v visitor) next(address string) string {
	v.t.Helper()
	reply, text := v.send("GET", address, "")
	location, err := reply.Location()
	if err != nil {
		v.t.Fatalf("%s answers %s", address, text)
	}
	return location.String()
}

// visitProvider begins a sign-in as a user, and returns the address that the provider sends the browser back to.
func (v visitor) visitProvider(server, user string) string {
	v.t.Helper()
	page := v.next(server + "/api/login?next=/ns/shop/runs%3Fa%3Db")
	if !strings.Contains(page, "code_challenge_method=S256") {
		v.t.Errorf("no PKCE in %s", page)
	}
	return v.next(v.next(v.next(page) + "&user=" + url.QueryEscape(user)))
}

func member(t *testing.T, body, name string) string {
	var members map[string]any
	if err := json.Unmarshal([]byte(body), &members); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(members[name])
}

func TestAPersonHasARoleInEachNamespaceOnEveryNode(t *testing.T) {
	t.Parallel()
	remote := providertest.Start(t)
	flags := remote.Flags("root=admin", "shop=admin@shop", "staff=viewer", "night=operator@default")
	nodes := harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t), Args: flags})
	one, two, balancer := nodes[0].URL, nodes[1].URL, harness.Proxy(t, nodes...).URL
	ana := newBrowser(t)
	ana.want("401", "GET", one+"/api/whoami", "") // closed, though there is no key
	bearerOf(t, remote.JWT(map[string]any{"groups": []string{"root"}})).want("200", "POST", one+"/api/namespaces", `{"name": "shop"}`)
	bearerOf(t, remote.JWT(map[string]any{"groups": []string{"guest"}})).want("403 .*guest", "GET", one+"/api/whoami", "")
	bearerOf(t, remote.JWT(map[string]any{"groups": []string{"root"}, "exp": 1})).want("401 .*EXPIRED_TOKEN", "GET", one+"/api/whoami", "")

	back := ana.visitProvider(one, "ana+shop+staff")
	if got := newBrowser(t).next(back); got != one+"/#login=expired" {
		t.Errorf("another browser that follows the link gets to %s", got)
	}
	reply, _ := ana.send("GET", back, "")
	if cookies := fmt.Sprint(reply.Header["Set-Cookie"]); !strings.Contains(cookies, "Max-Age=28800; HttpOnly; SameSite=Strict") || reply.Header.Get("Location") != "/ns/shop/runs?a=b" {
		t.Errorf("the sign-in ends with %v", reply.Header)
	}
	ana.want(`200 .*"name":"ana@example.com","role":"admin","roleEverywhere":"viewer","groups":\["shop","staff"\]`, "GET", two+"/ns/shop/api/whoami", "")
	const start = `{"name": "a", "createdBy": "other", "workflowDef": {"name": "a", "tasks": [{"name": "a", "taskReferenceName": "a"}]}}`
	id := ana.want("200", "POST", two+"/ns/shop/api/workflow", start)
	ana.want(`200 .*"createdBy":"ana@example.com"`, "GET", one+"/ns/shop/api/workflow/"+id, "")
	ana.want(`200 .*"key":"ana@example.com","role":"admin"`, "GET", one+"/ns/shop/api/audit", "")
	ana.want("403", "POST", two+"/api/workflow", start)
	ana.want("403", "POST", two+"/ns/shop/api/namespaces", `{"name": "mine"}`)
	ana.want("403", "POST", two+"/ns/shop/api/keys", `{"name": "k", "role": "viewer"}`)
	ana.want("403", "POST", two+"/ns/shop/api/keys", `{"name": "k", "role": "viewer", "namespaces": ["shop", "default"]}`)
	ana.want(`200 .*"createdBy":"ana@example.com"`, "POST", two+"/ns/shop/api/keys", `{"name": "k", "role": "admin", "namespaces": ["shop"]}`)

	for _, header := range []http.Header{{}, {"Sec-Fetch-Site": {"same-site"}}, {"Sec-Fetch-Site": {"none"}}, {"Sec-Fetch-Site": {"cross-site"}, "X-Attacca-Console": {"1"}}} {
		elsewhere := visitor{t, header, ana.jar}
		elsewhere.want("403", "GET", one+"/ns/shop/api/tasks/poll/a", "")
		elsewhere.want("403", "POST", one+"/api/logout", "")
	}
	visitor{t, http.Header{"X-Attacca-Console": {"1"}}, ana.jar}.want("200", "GET", one+"/api/whoami", "")

	nodes[0].Restart()
	address, _ := url.Parse(one)
	copied := newBrowser(t)
	copied.jar.SetCookies(address, ana.jar.Cookies(address))
	copied.want("200", "GET", two+"/api/whoami", "")
	ana.want("200", "POST", one+"/api/logout", "")
	copied.want("401", "GET", one+"/api/whoami", "")
	harness.Eventually(t, func() error {
		if reply, text := copied.send("GET", two+"/api/whoami", ""); reply.StatusCode != http.StatusUnauthorized {
			return fmt.Errorf("after signing out, another node answers %s", text)
		}
		return nil
	})

	// The balancer gives the two halves of a sign-in to different nodes.
	if got := ana.next(ana.visitProvider(balancer, "bo+guest")); !strings.HasSuffix(got, "/ns/shop/runs?a=b#login=noRole") {
		t.Errorf("a person without a role gets to %s", got)
	}
	ana.want("401", "GET", one+"/api/whoami", "")
}

func TestAnAdminEndsAllOfAPersonsSessions(t *testing.T) {
	t.Parallel()
	remote := providertest.Start(t)
	server := harness.Start(t, harness.Options{Args: remote.Flags("root=admin", "local=admin@default")}).URL
	signIn := func(user string) visitor {
		browser := newBrowser(t)
		browser.next(browser.visitProvider(server, user))
		browser.want("200", "GET", server+"/api/whoami", "")
		return browser
	}
	desk, phone, bo, root := signIn("ana+local"), signIn("ana+local"), signIn("bo+local"), signIn("cy+root")
	sessions := server + "/api/sessions/ana@example.com"
	bo.want("403 .*spans the server", "DELETE", sessions, "")
	root.want("200", "DELETE", sessions, "")
	desk.want("401", "GET", server+"/api/whoami", "")
	phone.want("401", "GET", server+"/api/whoami", "")
	bo.want("200", "GET", server+"/api/whoami", "")
	root.want(`200 .*"key":"cy@example.com".*/api/sessions/ana@example.com","status":200`, "GET", server+"/api/audit?size=1", "")
	root.want("404 .*has no session", "DELETE", sessions, "")
}

func TestAProviderThatIsDownStopsNoKey(t *testing.T) {
	t.Parallel()
	remote := providertest.Start(t)
	remote.Down.Store(true)
	node := harness.Start(t, harness.Options{Args: remote.Flags("ops=admin")})
	bearerOf(t, harness.MakeKey(t, "root", "--role", "admin", "--data", node.Data)).want("200", "GET", node.API()+"/whoami", "")
	if got := newBrowser(t).next(node.API() + "/login"); got != node.URL+"/#login=unavailable" {
		t.Errorf("a browser gets to %s", got)
	}
	person := bearerOf(t, remote.JWT(map[string]any{"groups": "ops"}))
	person.want("503", "GET", node.API()+"/whoami", "")
	remote.Down.Store(false)
	person.want("200", "GET", node.API()+"/whoami", "")
}

func TestBehindHTTPSCookiesAreSecureAndTheProviderIsToldThePublicURL(t *testing.T) {
	t.Parallel()
	const public = "https://127.0.0.1:443" // named only: the test stands in for the proxy there
	node := harness.Start(t, harness.Options{Args: append(providertest.Start(t).Flags("ops=admin"), "--public-url", public+"/")})
	v := visitor{t: t, header: http.Header{"Sec-Fetch-Site": {"same-origin"}}}
	keepCookie := func(reply http.Response) {
		cookies := reply.Cookies()
		last := cookies[len(cookies)-1]
		if !last.Secure || !strings.HasPrefix(last.Name, "__Host-") {
			t.Errorf("the cookie is %s", last)
		}
		v.header.Set("Cookie", last.Name+"="+last.Value)
	}
	begun, _ := v.send("GET", node.API()+"/login", "")
	keepCookie(begun)
	back, found := strings.CutPrefix(v.next(v.next(v.next(begun.Header.Get("Location"))+"&user=ana%2Bops")), public)
	if !found {
		t.Fatalf("the provider leads to %s", back)
	}
	finished, _ := v.send("GET", node.URL+back, "")
	if again := v.next(node.URL + back); !strings.HasSuffix(again, "#login=refused") {
		t.Errorf("a code that is used twice leads to %s", again)
	}
	keepCookie(finished)
	v.want("200 .*ana@example.com", "GET", node.API()+"/whoami", "")
}

func TestTokensOutliveARestartAndAStrangersFailures(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	secret, anyone := harness.MakeKey(t, "root", "--role", "admin", "--data", node.Data), visitor{t: t, header: http.Header{}}
	signIn := func(want, name, secret string) string {
		return anyone.want(want, "POST", node.API()+"/token", fmt.Sprintf(`{"keyId": %q, "keySecret": %q}`, name, secret))
	}
	token := bearerOf(t, member(t, signIn("200", "root", secret), "token"))
	node.Restart()
	for range 20 {
		signIn("401", "root", "atk_WRONG")
	}
	signIn("429", "root", "atk_WRONG")
	bearerOf(t, "atk_OTHER").want("429", "GET", node.API()+"/whoami", "")
	signIn("200", "root", secret)
	signIn("200", "new", harness.MakeKey(t, "new", "--role", "viewer", "--data", node.Data))
	token.want(`200 (?s).*attacca_sign_ins_total{method="key",result="limited"} 2`, "GET", node.URL+"/metrics", "")
	token.want("200", "DELETE", node.API()+"/keys/root", "")
	token.want("401 .*INVALID_TOKEN", "GET", node.API()+"/whoami", "")
}

func TestALimitedAdminKeepsToItsNamespaces(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	api, root := node.API(), bearerOf(t, harness.MakeKey(t, "root", "--role", "admin", "--data", node.Data))
	create := func(as visitor, want, name, namespaces string) string {
		return as.want(want, "POST", api+"/keys", `{"name": "`+name+`", "role": "admin", "namespaces": `+namespaces+`}`)
	}
	root.want("200", "POST", api+"/namespaces", `{"name": "shop"}`)
	shop := bearerOf(t, member(t, create(root, "200", "shop", `["shop"]`), "secret"))
	both := bearerOf(t, member(t, create(root, "200", "both", `["shop", "default"]`), "secret"))
	shop.want(`200 .*"namespaces":\["shop"\]`, "GET", api+"/whoami", "")
	create(root, "400", "none", `[]`)
	create(shop, "403", "wide", `null`)
	create(shop, "403", "wide", `["shop", "default"]`)
	create(shop, "200", "ci", `["shop"]`)
	var listed []model.Key
	if err := json.Unmarshal([]byte(shop.want("200", "GET", api+"/keys", "")), &listed); err != nil || len(listed) != 2 || listed[0].Name+listed[1].Name != "cishop" {
		t.Errorf("it lists %+v, %v", listed, err)
	}
	shop.want("404", "DELETE", api+"/keys/both", "")
	shop.want("404", "DELETE", api+"/keys/root", "")
	shop.want("200", "DELETE", api+"/keys/ci", "")

	root.want("200", "DELETE", api+"/namespaces/shop?confirm=shop", "")
	root.want("200", "POST", api+"/namespaces", `{"name": "shop"}`)
	shop.want("401", "GET", api+"/whoami", "")
	both.want("403", "GET", node.URL+"/ns/shop/api/secrets", "")
	both.want(`200 .*"namespaces":\["default"\]`, "GET", api+"/whoami", "")
}
