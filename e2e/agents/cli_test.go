package agents

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestTheCommandLineAndTheMetrics(t *testing.T) {
	b := newBench(t, refunding)
	agent := func(args ...string) string {
		t.Helper()
		cmd := harness.Command(t, append(append([]string{"agent"}, args...), "--server", b.URL)...)
		cmd.Stdin = strings.NewReader(string(b.config(`{"guardrails": [{"name": "g", "guardrailType": "regex", "patterns": ["x{9}"]}], ` + refunder[1:])))
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	b.has(agent("compile", "-"), `"refunder_llm"`)
	b.has(agent("deploy", "-"), "deployed refunder", "lookup, refund")
	b.has(agent("list"), "refunder")
	b.has(agent("get", "refunder"), `"approvalRequired": true`)
	id := agent("start", "refunder", "Refund order 7", "--context", `{"shop": "a"}`)
	agent("signal", id, "Be quick")
	b.work("lookup", `{}`)
	b.awaitQuestion(id)
	b.has(agent("status", id), `refund{"cents":500}`)
	agent("respond", id, "--approve")
	b.work("refund", `{}`)
	b.has(agent("watch", id), `lookup {"order":7}`, "waiting", "Refunded.")
	b.has(b.asked(-1), "Be quick")
	agent("delete", "refunder")

	response, err := http.Get(b.URL + "/metrics")
	b.must(err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	b.must(err)
	b.has(string(metrics), `result="completed"} 2`, `attacca_agent_guardrail_checks_total{agent="refunder"`)
}
