package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

// pay delivers the payment of the order A-1 to the webhook "bank", and returns the status.
func (n *node) pay() int {
	n.t.Helper()
	request, err := http.NewRequest(http.MethodPost, n.url+"/api/webhook/bank", strings.NewReader(`{"id": "p-1", "type": "paid", "order": "A-1", "cents": 1250}`))
	if err != nil {
		n.t.Fatal(err)
	}
	request.Header.Set("X-Token", "1234")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		n.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (n *node) saveBank(token string) {
	n.t.Helper()
	c, err := client.New(n.url)
	if err == nil {
		defer c.Close()
		_, err = c.SaveWebhook(n.t.Context(), &model.Webhook{ID: "bank", Name: "bank", Verifier: model.VerifierHeaders, Headers: map[string]string{"X-Token": token}})
	}
	if err != nil {
		n.t.Fatal(err)
	}
}

func TestTheWebhookExample(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.request(http.MethodPut, 1234, "secrets", "bank_token")
	n.call("apply", examples+"/webhooks").exits(0)
	id := n.start("checkout", "--input", `{"order": "A-1"}`)
	n.call("explain", id).exits(0, `SIGNAL .*"A-1".* to the webhook bank`)
	n.call("webhooks").exits(0, `^bank +HEADER_BASED +`+n.url+`/api/webhook/bank +checkout`)
	equal(t, "the delivery", n.pay(), http.StatusOK)
	n.call("watch", id).exits(0, `"cents": ?1250`)
	n.call("webhooks", "deliveries", "bank").exits(0, ` p-1 +webhook:wait:checkout +COMPLETED +`+id)
	n.call("webhooks", "deliveries", "bnak").exits(cli.ExitFailure, `"bnak" is not found`)
	n.call("webhooks", "delete", "bank").exits(0, `^deleted bank$`)
	equal(t, "the delivery", n.pay(), http.StatusNotFound)
}

func TestAWebhooksSecretIsSealedAndRekeyed(t *testing.T) {
	t.Parallel()
	n := serve(t, "--secret-key", "old")
	n.saveBank("1234")
	n.stop()
	launch(t, "serve", "--listen=127.0.0.1:0", "--data", n.data, "--secret-key", "new").exits(cli.ExitFailure, `no key to \(webhook:bank\)`)
	launch(t, "rekey", "--data", n.data, "--secret-key", "new", "--old-key", "old").exits(0, `Encrypted 1 `)
	n = serveFrom(t, n.data, "--secret-key", "new")
	equal(t, "the delivery", n.pay(), http.StatusOK)
	n.stop()

	launch(t, "rekey", "--data", n.data, "--secret-key", "newer", "--forget").exits(0, `Deleted: webhook:bank`)
	n = serveFrom(t, n.data, "--secret-key", "newer")
	equal(t, "the delivery", n.pay(), http.StatusServiceUnavailable)
	n.saveBank("1234")
	equal(t, "the delivery", n.pay(), http.StatusOK)
}
