package event

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/entries"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

var replayable = []model.EventStatus{model.EventFailed, model.EventSkipped, model.EventUnmatched}

// candidate is a line that was selected for a replay, without its payload.
type candidate struct {
	ref           state.EntryRef
	version, time int64
	messageID     string
	index         int
}

// Replay implements service.Events. It goes oldest first, and may be cut short and asked again.
func (s *Service) Replay(ctx context.Context, filter service.EventFilter) (*model.ReplayReply, error) {
	if filter == (service.EventFilter{}) {
		return nil, fault.Invalid("say what to replay, with at least one of the parameters event, handler, status and messageId")
	}
	candidates, err := s.candidates(ctx, filter)
	if err != nil {
		return nil, err
	}
	var messages []service.EventFilter
	replayed := map[service.EventFilter]bool{}
	for _, c := range candidates {
		l, err := s.read(ctx, c.ref)
		if err != nil {
			return nil, err
		}
		if l.version != c.version {
			continue
		}
		ran, err := s.replay(ctx, l)
		if err != nil {
			return nil, err
		}
		message := service.EventFilter{Event: l.Event, MessageID: l.MessageID, Handler: filter.Handler}
		ranBefore, seen := replayed[message]
		if !seen {
			messages = append(messages, message)
		}
		replayed[message] = ran || ranBefore
	}
	return s.tally(ctx, messages, replayed)
}

// tally reads from the log what became of the messages of a replay.
func (s *Service) tally(ctx context.Context, messages []service.EventFilter, replayed map[service.EventFilter]bool) (*model.ReplayReply, error) {
	var reply model.ReplayReply
	for _, message := range messages {
		if !replayed[message] {
			reply.Unhandled++
			continue
		}
		has := map[model.EventStatus]bool{}
		err := entries.Scan(ctx, s.engine.Store, entriesOf(message), func(entry *state.Entry) (bool, error) {
			l, err := readLine(entry)
			has[l.Outcome.Status] = true
			return true, err
		})
		if err != nil {
			return nil, err
		}
		reply.Replayed++
		if has[model.EventFailed] {
			reply.Failed++
		} else if has[model.EventSkipped] {
			reply.Skipped++
		}
	}
	return &reply, nil
}

// candidates lists all that is to be replayed before any of it is, since a replay writes lines that the filter selects too.
func (s *Service) candidates(ctx context.Context, filter service.EventFilter) (found []candidate, err error) {
	for _, status := range replayable {
		if filter.Status != "" && filter.Status != status {
			continue
		}
		wanted := entriesOf(filter)
		wanted.Status, wanted.To = string(status), s.engine.Runtime.Now()
		err := entries.Scan(ctx, s.engine.Store, wanted, func(entry *state.Entry) (bool, error) {
			l, err := readLine(entry)
			found = append(found, candidate{ref: l.ref, version: l.version, time: entry.Time, messageID: l.MessageID, index: l.Index})
			return true, err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.messageID, b.messageID), cmp.Compare(a.index, b.index), cmp.Compare(a.ref.ID, b.ref.ID))
	})
	return found, nil
}

// replay runs a line on the current handlers. It reports false, and leaves the line, if none of them is for it.
func (s *Service) replay(ctx context.Context, l line) (bool, error) {
	handlers, err := s.handlersOf(ctx, l.Event)
	if err != nil || len(handlers) == 0 {
		return false, err
	}
	if l.Outcome.Status == model.EventUnmatched {
		if _, err := s.runAll(ctx, handlers, l.event()); err != nil {
			return false, err
		}
		return true, s.erase(l)
	}
	at := slices.IndexFunc(handlers, func(handler *model.EventHandler) bool { return handler.Name == l.Handler })
	if at < 0 || l.Index >= len(handlers[at].Actions) {
		return false, nil
	}
	return true, s.replayOn(ctx, l, handlers[at])
}

func (s *Service) replayOn(ctx context.Context, l line, handler *model.EventHandler) error {
	m := newMessage(l.event())
	refusal, err := s.judge(ctx, handler, m)
	switch {
	case err != nil:
		return err
	case refusal != nil:
		l.Action = ""
		return s.record(l, *refusal)
	case l.Index != wholeHandler:
		return s.act(ctx, l, &handler.Actions[l.Index], m)
	}
	if err := s.actAll(ctx, handler, m); err != nil {
		return err
	}
	return s.erase(l)
}
