package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

const noop = `{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}`

func sign(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func TestRacingRepeatsHaveOneEffectEachAndAFailureIsReplayed(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		c.api.Register(`{"name": "order", "tasks": [` + noop + `]}`)
		c.save(model.Webhook{Verifier: model.VerifierStripe, SecretValue: "whsec_madeup", WorkflowsToStart: map[string]int{"order": 1, "later": 0}})
		c.api.Must(http.MethodPost, "/event", `{"name": "own", "event": "webhook:bank", "active": true,
			"actions": [{"action": "start_workflow", "start_workflow": {"name": "order"}}]}`, nil)
		body, now := `{"id": "evt_1"}`, time.Now().Unix()
		var racing sync.WaitGroup
		for range 8 {
			racing.Go(func() {
				if status, reply := c.post(address+"?id=unsigned", body, fmt.Sprintf("Stripe-Signature: t=%d,v1=%s", now, sign("whsec_madeup", fmt.Sprint(now, ".", body)))); status != http.StatusOK || reply != "" {
					c.t.Errorf("got %d %s", status, reply)
				}
			})
		}
		racing.Wait()
		c.logs("own=COMPLETED webhook:start:later=FAILED webhook:start:order=COMPLETED")
		attention, err := c.Attention(c.t.Context())
		must(c.t, err)
		says(c.t, fmt.Sprint(attention), "webhook:start:later")

		c.api.Register(`{"name": "later", "tasks": [` + noop + `]}`)
		c.api.Must(http.MethodPost, "/event/log/replay?event=webhook:bank", nil, nil)
		c.logs("own=COMPLETED webhook:start:later=COMPLETED webhook:start:order=COMPLETED")
		runs, err := c.SearchWorkflows(c.t.Context(), client.Search{})
		must(c.t, err)
		equal(c.t, "the runs", len(runs.Results), 3)
		equal(c.t, "the input", string(c.run(runs.Results[0].WorkflowID).Input), `{"id":"evt_1"}`)
	})
}

func TestABodyBecomesAnObject(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.save(model.Webhook{})
	const form, json = "application/x-www-form-urlencoded", "application/json"
	for _, try := range []struct{ query, contentType, body, want string }{
		{"?b=2&c=3&c=4", json, `{"a": 1.50, "b": 1}`, `{"a":1.50,"b":"2","c":["3","4"]}`},
		{"", json, "\uFEFF[1]", `{"request":[1]}`},
		{"", json, "", `{}`},
		{"", "text/plain", "Hello, \xff!", "{\"request\":\"Hello, \uFFFD!\"}"},
		{"", form, "text=a+b%26c;d&to=1&to=2", `{"text":"a b&c;d","to":["1","2"]}`},
		{"", form, `{"sent": "by curl -d"}`, `{"sent":"by curl -d"}`},
		{"", json, `{"title": "\u0024{workflow.secrets.bank}"}`, `{"title":"${foreign.secrets.bank}"}`},
		{"", json, `{"a":`, "400 the body is not JSON"},
		{"", form, "a=%zz", "400 the form cannot be read"},
		{"", json, strings.Repeat("[", 5000), "400 --max-json-depth"},
		{"", json, `{"tasks": [{"name": "a", "taskReferenceName": "a", "type": "HTTP"}]}`, "403 a task of type HTTP"},
	} {
		before := len(c.log())
		status, reply := c.post(address+try.query, try.body, token, "Content-Type: "+try.contentType)
		if code, text, _ := strings.Cut(try.want, " "); try.want[0] != '{' {
			equal(t, try.body, status, code)
			says(t, reply, text)
			continue
		}
		eventually(t, before+1, func() any { return len(c.log()) })
		equal(t, try.body, string(c.log()[0].Payload), try.want)
	}
	c.api.Must(http.MethodPost, "/event", `{"name": "own", "event": "webhook:bank", "active": true,
		"actions": [{"action": "start_workflow", "expandInlineJSON": true, "start_workflow": {"name": "order"}}]}`, nil)
	status, reply := c.post(address, `{"inner": "{\"title\": \"\\u0024{workflow.secrets.bank}\"}"}`, token)
	equal(t, reply, status, http.StatusForbidden)
}

func TestSlacksChallengeIsAnsweredOnlyIfSigned(t *testing.T) {
	t.Parallel()
	c := launch(t, server.Config{}, 1)
	c.save(model.Webhook{Verifier: model.VerifierSlack, SecretValue: "made-up"})
	body, now := `{"type": "url_verification", "challenge": "say this"}`, time.Now().Unix()
	ask := func(key string) (int, string) {
		return c.post(address, body, fmt.Sprint("X-Slack-Request-Timestamp: ", now), "X-Slack-Signature: v0="+sign(key, fmt.Sprint("v0:", now, ":", body)))
	}
	equal(t, "the answer", fmt.Sprint(ask("made-up")), "200say this")
	status, _ := ask("another")
	equal(t, "the status", status, http.StatusUnauthorized)
	equal(t, "the log", len(c.log()), 0)
}

func TestASecretChangesOnEveryNodeAtOnce(t *testing.T) {
	onBothStores(t, func(c *cluster) {
		accepts := func(key string, want int) {
			c.t.Helper()
			for range c.roots {
				status, reply := c.post(address, "{}", "X-Sig: "+sign(key, "{}"))
				equal(c.t, "with the key "+key+": "+reply, status, want)
			}
		}
		set := func(secret string) string {
			return c.save(model.Webhook{Verifier: model.VerifierHMAC, HeaderKey: "X-Sig", SecretValue: secret}).SecretValue
		}
		for _, kept := range []string{"first", "", "***"} {
			equal(c.t, "the secret as shown", set(kept), "***")
			accepts("first", http.StatusOK)
		}
		accepts("***", http.StatusUnauthorized)
		set("second")
		accepts("first", http.StatusUnauthorized)
		accepts("second", http.StatusOK)

		const named = "${workflow.secrets.bank}"
		equal(c.t, "the secret as shown", set(named), named)
		accepts("", http.StatusServiceUnavailable)
		c.api.Must(http.MethodPut, "/secrets/bank", "third", nil)
		equal(c.t, "the secret as shown", set(""), named)
		accepts("third", http.StatusOK)
		accepts(named, http.StatusUnauthorized)

		for secret, refusal := range map[string]string{"${secrets.bank}": "may name a secret only as", "pasted\n": "white space"} {
			_, err := c.SaveWebhook(c.t.Context(), &model.Webhook{Name: "bank", Verifier: model.VerifierStripe, SecretValue: secret})
			says(c.t, err, refusal)
		}
		must(c.t, c.DeleteWebhook(c.t.Context(), "bank"))
		accepts("third", http.StatusNotFound)
	})
}

func TestADeliveryNeedsNoKeyAndLearnsNothing(t *testing.T) {
	t.Parallel()
	open := launch(t, server.Config{PublicURL: "https://flows.example/"}, 1)
	must(t, open.CreateNamespace(t.Context(), &model.Namespace{Name: "shop"}))
	key, err := open.CreateKey(t.Context(), model.Key{Name: "root", Role: model.RoleAdmin})
	must(t, err)
	c := connect(t, open.roots, client.WithKey(key.Secret), client.WithNamespace("shop"))
	equal(t, "the address", c.save(model.Webhook{}).URL, "https://flows.example/ns/shop"+address)

	status, _ := c.post("/ns/shop"+address, `{"pad": "`+strings.Repeat("x", 1<<20)+`"}`, token, "Authorization: Bearer the provider's own")
	equal(t, "a large delivery", status, http.StatusOK)
	equal(t, "a miss", fmt.Sprint(c.post("/ns/absent"+address, "{}")), fmt.Sprint(c.post("/ns/shop/api/webhook/absent", "{}")))
	for range 30 { // past the failed sign-ins that an address may have
		status, _ = c.post("/ns/shop"+address, "{}", "X-Token: wrong")
		equal(t, "a wrong token", status, http.StatusUnauthorized)
	}
	status, _ = c.post("/api/metadata/webhook", "{}")
	equal(t, "a save without a key", status, http.StatusUnauthorized)

	for _, path := range []string{"/ns/shop/api/audit", "/ns/shop/api/metadata/webhook", "/metrics"} {
		request, err := http.NewRequest(http.MethodGet, c.roots[0]+path, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+key.Secret)
		_, reply := send(request)
		says(t, reply, "bank")
		equal(t, path+" shows the token or a delivery", strings.Contains(reply, "made-up") || strings.Contains(reply, `"path":"/ns/shop`+address), false)
		if path == "/metrics" {
			says(t, reply, `webhook_deliveries_total{namespace="shop",result="unverified",webhook="bank"} 30`)
		}
	}
}
