package event

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

var replayable = []model.EventStatus{model.EventFailed, model.EventSkipped, model.EventUnmatched}

// candidate is a row that was selected for a replay, without its payload.
type candidate struct {
	ref           state.EntryRef
	version, time int64
	messageID     string
	index         int
}

// Replay runs the FAILED, SKIPPED and UNMATCHED rows that the filter selects again, and counts their messages by outcome.
// It goes oldest first, and may be cut short and asked again.
func (s *Service) Replay(ctx context.Context, filter Filter) (*model.ReplayReply, error) {
	if filter == (Filter{}) {
		return nil, fault.Invalid("say what to replay, with at least one of the parameters event, handler, status and messageId")
	}
	// A replay writes rows that the filter selects too, but those are later than now.
	wanted := entriesOf(filter)
	wanted.To = s.host.Now()
	outcomes := replayOutcomes{}
	for wanted.From <= wanted.To {
		candidates, reached, err := s.log.candidates(ctx, wanted)
		if err == nil {
			err = s.replayAll(ctx, candidates, filter.Handler, outcomes)
		}
		if err != nil {
			return nil, err
		}
		wanted.From = reached + 1
	}
	return outcomes.tally(), nil
}

// replayOutcomes holds what became of each message, under hashes of its event and id, which take far less room.
type replayOutcomes map[[2]uint64]replayOutcome

// replayOutcome is ordered: of a message's rows, the highest counts.
type replayOutcome uint8

const (
	unhandled replayOutcome = iota
	handled
	skippedAgain
	failedAgain
)

var hashSeed = maphash.MakeSeed()

func hashOf(message Filter) [2]uint64 {
	return [2]uint64{maphash.String(hashSeed, message.Event), maphash.String(hashSeed, message.MessageID)}
}

func (outcomes replayOutcomes) tally() *model.ReplayReply {
	var counts [failedAgain + 1]int
	for _, outcome := range outcomes {
		counts[outcome]++
	}
	return &model.ReplayReply{
		Replayed: len(outcomes) - counts[unhandled], Unhandled: counts[unhandled], Skipped: counts[skippedAgain], Failed: counts[failedAgain],
	}
}

func (s *Service) replayAll(ctx context.Context, candidates []candidate, handler string, outcomes replayOutcomes) error {
	var replayed []Filter
	listed := map[Filter]bool{}
	for _, c := range candidates {
		row, err := s.log.rows.Load(ctx, c.ref)
		if err != nil {
			return err
		}
		if row.version != c.version {
			continue
		}
		ran, err := s.replay(ctx, *row)
		if err != nil {
			return err
		}
		message := Filter{Event: row.Event, MessageID: row.MessageID, Handler: handler}
		if _, known := outcomes[hashOf(message)]; !known {
			outcomes[hashOf(message)] = unhandled
		}
		if ran && !listed[message] {
			replayed, listed[message] = append(replayed, message), true
		}
	}
	for _, message := range replayed {
		outcome, err := s.log.outcomeOfReplay(ctx, message)
		if err != nil {
			return err
		}
		outcomes[hashOf(message)] = outcome
	}
	return nil
}

// outcomeOfReplay reads from the log what became of a message that was replayed.
func (l *eventLog) outcomeOfReplay(ctx context.Context, message Filter) (replayOutcome, error) {
	outcome := handled
	err := l.rows.Scan(ctx, entriesOf(message), func(row *logRow) bool {
		switch row.Outcome.Status {
		case model.EventFailed:
			outcome = failedAgain
		case model.EventSkipped:
			outcome = max(outcome, skippedAgain)
		}
		return true
	})
	return outcome, err
}

// replayPage is about how many rows of each status are listed at a time.
const replayPage = 2000

// candidates lists the oldest rows that are to be replayed: all those up to the time that it has reached.
func (l *eventLog) candidates(ctx context.Context, wanted store.EntryFilter) (found []candidate, reached int64, err error) {
	only := model.EventStatus(wanted.Status)
	for _, status := range replayable {
		if only != "" && only != status {
			continue
		}
		wanted.Status = string(status)
		before := len(found)
		err := l.rows.Scan(ctx, wanted, func(row *logRow) bool {
			if len(found)-before >= replayPage && row.time > found[len(found)-1].time {
				wanted.To = found[len(found)-1].time
				return false
			}
			found = append(found, candidate{ref: row.ref, version: row.version, time: row.time, messageID: row.MessageID, index: row.Index})
			return true
		})
		if err != nil {
			return nil, 0, err
		}
	}
	found = slices.DeleteFunc(found, func(c candidate) bool { return c.time > wanted.To })
	slices.SortFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.messageID, b.messageID), cmp.Compare(a.index, b.index), cmp.Compare(a.ref.ID, b.ref.ID))
	})
	return found, wanted.To, nil
}

// replay runs a row on the current handlers. It reports false, and leaves the row, if none of them is for it,
// or if its payload is gone.
func (s *Service) replay(ctx context.Context, row logRow) (bool, error) {
	handlers, err := s.handlersOf(ctx, row.Event)
	if err != nil || len(handlers) == 0 || row.Erased {
		return false, err
	}
	if row.Outcome.Status == model.EventUnmatched {
		if _, err := s.runAll(ctx, handlers, row.event()); err != nil {
			return false, err
		}
		return true, s.log.erase(row)
	}
	at := slices.IndexFunc(handlers, func(h handler) bool { return h.Name == row.Handler })
	if at < 0 || row.Index >= len(handlers[at].Actions) {
		return false, nil
	}
	if row.Action != "" && row.Index != wholeHandler && handlers[at].Actions[row.Index].Action != row.Action {
		return false, nil // another kind of action has taken its position
	}
	return true, s.replayOn(ctx, row, handlers[at])
}

func (s *Service) replayOn(ctx context.Context, row logRow, h handler) error {
	handler, m := h.EventHandler, h.reads(row.event())
	refusal, err := s.checkCondition(ctx, handler, m)
	switch {
	case err != nil:
		return err
	case refusal != nil:
		row.Action = ""
		return s.log.save(row, *refusal)
	case row.Index != wholeHandler:
		return s.act(ctx, row, &handler.Actions[row.Index], m)
	}
	if err := s.actAll(ctx, handler, m); err != nil {
		return err
	}
	return s.log.erase(row)
}
