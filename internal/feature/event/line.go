package event

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// maxTakers is how many of the runs that took a kept message its line names.
const maxTakers = 10

// Line is the log's line for one message and one Builtin.
type Line struct {
	s   *Service
	row logRow
}

// ID is the same for every try of the message.
func (l *Line) ID() string { return l.row.ref.ID }

// Message returns what the line is about.
func (l *Line) Message() *state.Event { return l.row.event() }

// Time is when a line that was read from the log was first stored.
func (l *Line) Time() int64 { return l.row.time }

// Start starts a run together with the line.
func (l *Line) Start(ctx context.Context, request *model.StartWorkflowRequest) error {
	return l.s.startLogged(ctx, l.row, request, newMessage(l.row.event()))
}

// Keep returns what stores the line as one whose message runs may take later. It is nothing if an earlier try has done that.
func (l *Line) Keep(ctx context.Context) ([]state.EntryWrite, error) {
	stored, err := l.s.log.rows.Load(ctx, l.row.ref)
	if err != nil || stored.Kept {
		return nil, err
	}
	row := l.row
	row.Kept, row.version = true, stored.version
	return l.s.log.writes(row, outcome{Status: model.EventKept}), nil
}

// TakenBy returns what notes in a kept line that a run has taken its message, which is then removed with that run.
func (l *Line) TakenBy(runID string) []state.EntryWrite {
	runs := l.row.Outcome.Runs
	if !l.row.Kept || len(runs) >= maxTakers || slices.Contains(runs, runID) {
		return nil
	}
	runs = append(slices.Clip(runs), runID)
	writes := l.s.log.writes(l.row, outcome{Status: model.EventCompleted, RunID: runs[0], Runs: runs})
	writes[0].Time = l.row.time // so that it keeps its place for KeptLines
	return writes
}

func (row *logRow) hasKeptMessage() bool { return row.Kept && !row.Erased }

// KeptLine returns a kept line, or nil if it or its message is gone.
func (s *Service) KeptLine(ctx context.Context, id string) (*Line, error) {
	row, err := s.log.rows.Load(ctx, state.EntryRef{Kind: state.EventLog, ID: id})
	if err != nil || !row.hasKeptMessage() {
		return nil, err
	}
	return &Line{s, *row}, nil
}

// KeptLines shows visit those of a Builtin between two times, oldest first, until it returns false. A time of 0 is no bound.
func (s *Service) KeptLines(ctx context.Context, builtin string, from, to int64, visit func(*Line) (more bool)) error {
	return s.log.rows.Scan(ctx, store.EntryFilter{Labels: state.Labels{Subject: builtin}, From: from, To: to}, func(row *logRow) bool {
		return !row.hasKeptMessage() || visit(&Line{s, *row})
	})
}
