package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

type agentSeries struct{ toolCalls, guardrails map[string]prometheus.Counter }

func (m *metrics) agentTaskEnded(run *state.Run, task *state.Task) {
	if run.Classifier != agent.Classifier || task.Status == model.TaskCanceled {
		return
	}
	switch series, isStep := m.agents.of(run.Name), task.Type == model.TypeAgentStep; {
	case task.Forked() && isStep:
		series.toolCalls["refused"].Inc()
	case task.Forked() && task.Status == model.TaskCompleted:
		series.toolCalls["completed"].Inc()
	case task.Forked():
		series.toolCalls["failed"].Inc()
	case isStep:
		switch passed, _ := jsonv.Member(jsonv.NewDoc(task.Output.Data), "passed"); jsonv.Open(passed) {
		case true:
			series.guardrails["passed"].Inc()
		case false:
			series.guardrails["failed"].Inc()
		}
	}
}
