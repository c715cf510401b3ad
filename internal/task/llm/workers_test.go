package llm_test

import (
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func TestARunKeepsTheSettingThatItBeganWith(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "data")
	with := func(noAI bool) func(*server.Config) {
		return func(c *server.Config) { c.Data, c.AI.NoAI = data, noAI }
	}
	tasks := []string{`{"name": "gate", "taskReferenceName": "gate"}`, chat("chat", `"userInput": "Q"`),
		`{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "inputParameters": {"forkTaskType": "LLM_TEXT_COMPLETE",
			"forkTaskInputs": [{"llmProvider": "my-responses", "model": "small", "prompt": "P"}]}}`, `{"name": "join", "taskReferenceName": "join", "type": "JOIN"}`}
	var forWorkers, forServer string
	t.Run("begun without", func(t *testing.T) { forWorkers = start(t, counting(), with(true)).begin("", tasks...) })
	t.Run("goes on with", func(t *testing.T) {
		f := start(t, counting(), with(false))
		f.work("gate", nil)
		f.AwaitTask(model.TypeLLMChatComplete)
		f.Must("POST", "/tasks/queue/requeue/"+model.TypeLLMChatComplete, nil, nil)
		for _, taskType := range []string{model.TypeLLMChatComplete, model.TypeLLMTextComplete} {
			f.work(taskType, nil)
		}
		f.wantCalls(f.end(forWorkers, model.WorkflowCompleted), 0)
		forServer = f.begin("", tasks...)
	})
	t.Run("and the reverse", func(t *testing.T) {
		f := start(t, counting(), with(true))
		f.work("gate", nil)
		f.wantCalls(f.end(forServer, model.WorkflowCompleted), 2)
	})
}
