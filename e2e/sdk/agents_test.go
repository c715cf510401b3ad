package sdk

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/task/ai/aitest"
)

// playAgents is the model of the agents in python/agents.py.
func playAgents(r aitest.Request) aitest.Reply {
	for _, line := range [][2]string{
		{"You are writer", "A draft"}, {"You are editor", "Edited"}, {"has failed", "Ask Ada"}, {"You are gossip", "Call 555"},
	} {
		if r.Has(line[0]) {
			return aitest.Reply{Text: line[1]}
		}
	}
	switch {
	case r.Has("You are refunder") && r.Results() < 2:
		name := []string{"look_up", "refund"}[r.Results()]
		return aitest.Reply{Calls: []aitest.Call{{ID: "call_" + name, Name: name, Arguments: `{"order": 7}`}}}
	case !r.Has("You decide"):
		return aitest.Reply{Text: "Done"}
	case r.Has("[writer]"):
		return aitest.Reply{Text: "DONE"}
	}
	return aitest.Reply{Text: "writer"}
}

func TestThePythonSDKsAgents(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("python/.venv"); err != nil {
		testenv.Missing(t, "the python SDK is not installed: run e2e/sdk/install")
	}
	data := t.TempDir()
	secret := harness.MakeKey(t, keyName, "--role", "admin", "--data", data)
	node := harness.Start(t, harness.Options{Data: data, Args: []string{"--outbound-allow", "127.0.0.1"}})
	process := harness.Spawn(t, sdkCommand(keyName, secret, "python/.venv/bin/python", "python/agents.py", node.API(), aitest.New(t, playAgents).URL))
	if code := process.Wait(); code != 0 {
		t.Fatalf("exit code %d", code)
	}
	got := strings.Join(regexp.MustCompile(`(?m)^saw: .*$`).FindAllString(process.Log(), -1), "\n")
	const want = `saw: thinking tool_call tool_result thinking waiting tool_call tool_result thinking done
saw: Done 700 45
saw: refund True
saw: COMPLETED 'Edited' []
saw: COMPLETED '[writer]: A draft\n\n[editor]: Edited' ['editor', 'writer']
saw: COMPLETED 'Done' []
saw: COMPLETED 'Edited' []
saw: COMPLETED 'Ask A.' []`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
