package webhook

import (
	"cmp"
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

const (
	// clockMillis is more than the nodes' clocks differ, since each follows the database's.
	clockMillis = 1000
	// An index row is written again, with a later time, if it took longer than commitMillis to appear.
	// So nothing new appears further back than settleMillis, and a run's cursor may go that far.
	commitMillis = 2000
	settleMillis = commitMillis + clockMillis
	// catchUpBatch is how many index rows a catch-up commits at a time.
	catchUpBatch = 200
)

// indexRow lists a delivery under a key, which is its Subject.
type indexRow struct {
	entries.Row
	Line     string `json:"line"`
	Received int64  `json:"received"`
}

// receivedAt is when a delivery came. A message that a run sent has no such time, and counts from when it was logged.
func (s *Service) receivedAt(line *event.Line) int64 {
	return cmp.Or(line.Message().Time, line.Time(), s.host.Now())
}

// keyOf returns "" for a payload that has no value at one of the paths.
func keyOf(workflow string, paths []string, payload *jsonv.Doc) string {
	values := make([]string, len(paths))
	for i, source := range paths {
		path, err := expr.ParsePath(source)
		if err != nil {
			return ""
		}
		var found bool
		if values[i], found = kind.MatchText(path.Read(payload)); !found {
			return ""
		}
	}
	return state.MatchKey(workflow, paths, values)
}

// indexWrite returns what lists a delivery under a key at a time, in the place of any earlier such row.
func (s *Service) indexWrite(ctx context.Context, key string, line *event.Line, at int64) (state.EntryWrite, error) {
	entry, err := s.host.Store.Entry(ctx, s.index.Ref("webhook", key, line.ID()))
	if err != nil {
		return state.EntryWrite{}, err
	}
	row := indexRow{Line: line.ID(), Received: s.receivedAt(line)}
	entry.Time, entry.Body = max(at, row.Received), entries.Encode(row)
	return state.EntryWrite{Entry: *entry, Labels: state.Labels{Subject: key}}, nil
}

// keep stores a delivery's line for a workflow with its index rows, and returns their keys.
func (s *Service) keep(ctx context.Context, workflow string, line *event.Line) (keys []string, err error) {
	payload := jsonv.NewDoc(payloadOf(line))
	err = s.receivers.Edit(ctx, s.receivers.Ref(workflow), func(r *receiverRow) error {
		if err := s.coverDeclared(ctx, workflow, r); err != nil {
			return err
		}
		writes, err := line.Keep(ctx)
		if err != nil {
			return err
		}
		keys = nil
		for _, sh := range r.Shapes {
			if key := keyOf(workflow, sh.Paths, payload); key != "" {
				keys = append(keys, key)
			}
		}
		began := s.host.Now()
		for _, key := range keys {
			write, err := s.indexWrite(ctx, key, line, began)
			if err != nil {
				return err
			}
			writes = append(writes, write)
		}
		err = s.host.CommitEntries(append(writes, r.Guard())...)
		if err == nil && keys != nil && s.host.Now()-began > commitMillis {
			return store.ErrEntry
		}
		return err
	})
	return keys, err
}

// catchUp indexes, under a shape, the deliveries that were kept between two times.
func (s *Service) catchUp(ctx context.Context, workflow string, paths []string, from, to int64) error {
	var writes []state.EntryWrite
	var failure error
	flush := func() {
		if failure == nil && len(writes) > 0 {
			failure, writes = s.commitAbsent(writes), nil
		}
	}
	err := s.events.KeptLines(ctx, receiverName(workflow), from, to, func(line *event.Line) bool {
		key := keyOf(workflow, paths, jsonv.NewDoc(payloadOf(line)))
		if key == "" {
			return true
		}
		var write state.EntryWrite
		if write, failure = s.indexWrite(ctx, key, line, line.Time()); failure == nil && write.Version == 0 {
			writes = append(writes, write)
		}
		if len(writes) == catchUpBatch {
			flush()
		}
		return failure == nil
	})
	flush()
	return cmp.Or(err, failure)
}

// commitAbsent stores those of some new rows that no other node has stored meanwhile.
func (s *Service) commitAbsent(writes []state.EntryWrite) error {
	if err := s.host.CommitEntries(writes...); !errors.Is(err, store.ErrEntry) {
		return err
	}
	return s.host.Each(len(writes), func(i int) error { return entries.IgnoreRace(s.host.CommitEntries(writes[i])) })
}
