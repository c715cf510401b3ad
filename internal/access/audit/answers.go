package audit

import (
	"net"
	"net/http"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// byHandler stands for the method of an answer that no request brought.
const byHandler = "EVENT"

// ObserveAnswers is an engine's observer. An answer's line commits with the answer, since most routes that can bring one are too busy to audit.
func (l Log) ObserveAnswers(_ graph.Source, transition decider.Transition) []state.EntryWrite {
	if transition.Kind != decider.Answered || transition.By == nil {
		return nil
	}
	by, t := transition.By, transition.Task
	address, _, _ := net.SplitHostPort(by.Peer)
	line := &Line{WorkflowID: t.RunID, AuditEntry: model.AuditEntry{
		Key: by.Name, Role: by.Role, Address: address, Method: by.Method, Path: by.Path, Status: http.StatusOK,
		Names: []string{t.Name(), t.ID()}, Answer: t.Status,
	}}
	if by.Handler {
		line.Method = byHandler
	}
	write, err := l.entryOf(line)
	if err != nil {
		graph.Abort(err)
	}
	return []state.EntryWrite{write}
}
