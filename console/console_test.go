package console

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func send(method, target string) *httptest.ResponseRecorder {
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	reply := httptest.NewRecorder()
	Before(api).ServeHTTP(reply, httptest.NewRequest(method, target, nil))
	return reply
}

func TestTheConsoleTakesOnlyItsOwnPaths(t *testing.T) {
	for line, want := range map[string]int{
		"GET /": 200, "HEAD /": 200, "GET /runs?status=FAILED": 200, "GET /runs/a": 200, "GET /definitions/a%2Fb/2": 200,
		"GET /assets/licenses.txt": 200, "GET /assets/gone.js": 404, "GET /assets": 404, "GET /assets/../index.html": 404,
		"GET /api/workflow/a": 418, "GET /health": 418, "GET /metrics": 418, "GET /api-docs": 418, "GET /actuator/health": 418,
		"GET //api/version": 418, "GET /runsx": 418, "POST /": 418, "POST /runs": 418,
	} {
		method, target, _ := strings.Cut(line, " ")
		if got := send(method, target).Code; got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
	}
}

func TestEachPageHasItsOwnNonceAndLoadsOnlyEmbeddedFiles(t *testing.T) {
	page := send(http.MethodGet, "/runs")
	policy := page.Header().Get("Content-Security-Policy")
	nonce := regexp.MustCompile(`'nonce-(\w{26})'`).FindStringSubmatch(policy)
	if nonce == nil || strings.Contains(policy, "unsafe") || !strings.Contains(page.Body.String(), `nonce="`+nonce[1]+`"`) {
		t.Fatalf("the policy is %q, and the page is\n%s", policy, page.Body)
	}
	if strings.Contains(send(http.MethodGet, "/runs").Body.String(), nonce[1]) {
		t.Error("a nonce was used twice")
	}
	links := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Error("the page loads nothing")
	}
	for _, link := range links {
		if file := send(http.MethodGet, link[1]); file.Code != http.StatusOK || !strings.HasPrefix(link[1], "/assets/") {
			t.Errorf("%s: %d", link[1], file.Code)
		}
	}
}
