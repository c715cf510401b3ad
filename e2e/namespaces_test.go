package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

const (
	waitsForAWorker = `{"name": "open", "tasks": [{"name": "open", "taskReferenceName": "open"}]}`
	endsAtOnce      = `{"name": "instant", "tasks": [{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}]}`
)

// answerOf returns the status of a call, or 0 if it got no reply.
func answerOf(c *harness.Client, method, path string, body any) int {
	err := c.Call(method, path, body, nil)
	if refusal, refused := errors.AsType[*harness.StatusError](err); refused {
		return refusal.Status
	} else if err != nil {
		return 0
	}
	return http.StatusOK
}

func wantAnswer(t *testing.T, want int, c *harness.Client, method, path string, body any) {
	t.Helper()
	if got := answerOf(c, method, path, body); got != want {
		t.Fatalf("%s %s%s: status %d, want %d", method, c.API(), path, got, want)
	}
}

func awaitAnswer(t *testing.T, want int, c *harness.Client, method, path string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if got := answerOf(c, method, path, nil); got != want {
			return fmt.Errorf("%s %s%s: status %d, want %d", method, c.API(), path, got, want)
		}
		return nil
	})
}

func pageAt(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in %.2000s", part, text)
		}
	}
}

func TestNamespacesOnTwoNodes(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	nodes := harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t)})
	one, other := nodes[0], nodes[1]

	t.Run("a change holds on the other node when its reply comes", func(t *testing.T) {
		one.CreateNamespace("fresh")
		wantAnswer(t, http.StatusOK, other.In("fresh"), http.MethodGet, "/metadata/workflow", nil)
		wantAnswer(t, http.StatusOK, one.Client, http.MethodPut, "/namespaces/fresh", `{"description": "changed"}`)
		var settings struct{ Description string }
		if other.Must(http.MethodGet, "/namespaces/fresh", nil, &settings); settings.Description != "changed" {
			t.Errorf("the other node has %+v", settings)
		}
	})

	t.Run("a node that missed a deletion finds the name empty", func(t *testing.T) {
		one.CreateNamespace("again").Register(endsAtOnce)
		id := other.In("again").MustStart("instant", nil)
		other.Stop()
		wantAnswer(t, http.StatusOK, one.Client, http.MethodDelete, "/namespaces/again?confirm=again", nil)
		one.CreateNamespace("again")
		other.Continue()
		wantAnswer(t, http.StatusNotFound, other.In("again"), http.MethodGet, "/workflow/"+id, nil)
		wantAnswer(t, http.StatusNotFound, other.In("again"), http.MethodPost, "/workflow", `{"name": "instant"}`)
		wantAnswer(t, http.StatusOK, other.In("again"), http.MethodPut, "/metadata/workflow", "["+endsAtOnce+"]")
	})

	t.Run("of a deletion and a start, one wins", func(t *testing.T) {
		// The start comes before the deletion looks, or while the other node has yet to hear of it, or after.
		var rounds sync.WaitGroup
		for round, lag := range []time.Duration{0, 50 * time.Millisecond, 700 * time.Millisecond} {
			name := fmt.Sprint("raced", round)
			one.CreateNamespace(name)
			other.In(name).Register(waitsForAWorker)
			rounds.Go(func() {
				deleted := make(chan int)
				go func() { deleted <- answerOf(one.Client, http.MethodDelete, "/namespaces/"+name+"?confirm="+name, nil) }()
				time.Sleep(lag)
				id, refused := other.In(name).StartWorkflow("open", nil)
				switch status := <-deleted; {
				case refused != nil && status == http.StatusOK:
				case refused == nil && status == http.StatusConflict:
					if _, err := one.In(name).Workflow(id); err != nil {
						t.Errorf("the run that kept %s cannot be read: %v", name, err)
					}
				default:
					t.Errorf("in %s the deletion got %d, and the start %q, %v", name, status, id, refused)
				}
			})
		}
		rounds.Wait()
	})
}

func TestANamespaceWhoseStoreIsLostTakesNoOtherDown(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	broken, well := node.CreateNamespace("broken"), node.CreateNamespace("well")
	broken.Register(endsAtOnce)
	ruined := node.CreateNamespace("ruined")
	node.Terminate()
	node.Wait()
	files, _ := filepath.Glob(filepath.Join(node.Data, "namespaces", "broken_*", "attacca.db"))
	ruins, _ := filepath.Glob(filepath.Join(node.Data, "namespaces", "ruined_*", "attacca.db"))
	if err := errors.Join(os.Rename(files[0], files[0]+".away"), os.WriteFile(ruins[0], []byte(strings.Repeat("junk", 2000)), 0o600)); err != nil {
		t.Fatal(err)
	}
	node.Restart()
	wantAnswer(t, http.StatusServiceUnavailable, ruined, http.MethodGet, "/metadata/workflow", nil)
	wantAnswer(t, http.StatusOK, ruined, http.MethodDelete, "/namespaces/ruined?confirm=ruined", nil)

	wantAnswer(t, http.StatusServiceUnavailable, broken, http.MethodGet, "/metadata/workflow", nil)
	wantAnswer(t, http.StatusServiceUnavailable, broken, http.MethodGet, "/health", nil)
	wantAnswer(t, http.StatusOK, well, http.MethodGet, "/health", nil)
	wantParts(t, pageAt(t, node.URL+"/health"), `"healthy":true}`, "namespaces whose store cannot be reached: 1")
	wantParts(t, pageAt(t, node.URL+"/metrics"), "attacca_store_up 1", `attacca_store_up{namespace="broken"} 0`, `attacca_store_up{namespace="well"} 1`)
	wantParts(t, node.Log(), "cannot be opened", "broken")

	if err := os.Rename(files[0]+".away", files[0]); err != nil {
		t.Fatal(err)
	}
	awaitAnswer(t, http.StatusOK, broken, http.MethodGet, "/metadata/workflow/instant")
}

func TestEachNamespaceKeepsItsRunsForItsOwnAge(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	node := harness.Start(t, harness.Options{Args: []string{"--retain=30d", "--retain-workflow=instant=1ms", "--archive", archive}})
	brief, lasting := node.CreateNamespace("brief"), node.CreateNamespace("lasting")
	ids := map[*harness.Client]string{}
	for _, c := range []*harness.Client{lasting, brief, node.Client} {
		c.Register(endsAtOnce)
		ids[c] = c.MustStart("instant", nil)
	}
	node.Must(http.MethodPut, "/namespaces/brief", `{"retain": "1ms"}`, nil)
	awaitAnswer(t, http.StatusNotFound, brief, http.MethodGet, "/workflow/"+ids[brief])
	awaitAnswer(t, http.StatusNotFound, node.Client, http.MethodGet, "/workflow/"+ids[node.Client])
	lasting.AwaitEnd(ids[lasting])
	if files, _ := filepath.Glob(filepath.Join(archive, "*", "runs-*")); len(files) != 1 || filepath.Base(filepath.Dir(files[0])) != "brief" {
		t.Errorf("the namespaces' archives are %q", files)
	}
}

func TestWhatANamespaceSendsNamesIt(t *testing.T) {
	t.Parallel()
	const serversKey = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	type post struct {
		header http.Header
		body   []byte
	}
	var posts sync.Map
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts.Store(r.URL.Path, post{r.Header, body})
	}))
	defer receiver.Close()
	node := harness.Start(t, harness.Options{Args: []string{"--webhook-secret", serversKey, "--listener-workflow-url", receiver.URL + "/listener"}})
	team := node.CreateNamespace("team")
	var ownKey string
	if team.Must(http.MethodGet, "/admin/webhook-secret", nil, &ownKey); ownKey == serversKey {
		t.Fatal("the namespace has the server's signing key")
	}
	team.Register(`{"name": "fails", "callbacks": [{"url": "` + receiver.URL + `/callback"}],
		"tasks": [{"name": "end", "taskReferenceName": "end", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}]}`)
	team.Must(http.MethodPost, "/metadata/alerts", `{"name": "failed", "type": "RUN_FAILED", "url": "`+receiver.URL+`/alert"}`, nil)
	id := team.MustStart("fails", nil)

	for path, key := range map[string]string{"/callback": ownKey, "/alert": ownKey, "/listener": serversKey} {
		harness.Eventually(t, func() error {
			if _, came := posts.Load(path); !came {
				return errors.New("nothing has come to " + path)
			}
			return nil
		})
		stored, _ := posts.Load(path)
		got := stored.(post)
		var body struct{ Namespace, Link string }
		verifier, err := webhooks.NewWebhook(key)
		if err = errors.Join(err, verifier.Verify(got.body, got.header), json.Unmarshal(got.body, &body)); err != nil || body.Namespace != "team" {
			t.Errorf("%s got %s: %v", path, got.body, err)
		}
		if path == "/alert" && body.Link != team.URL+"/runs/"+id {
			t.Errorf("the alert leads to %s", body.Link)
		}
	}
	wantParts(t, pageAt(t, team.URL+"/runs/"+id), "<!doctype html>")
	wantParts(t, pageAt(t, node.URL+"/metrics"), `attacca_workflows_ended_total{namespace="team",status="FAILED",workflow="fails"} 1`)
	wantParts(t, node.Log(), "namespace=team")
}
