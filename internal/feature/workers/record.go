package workers

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	minuteMillis  = 60_000
	windowMillis  = 15 * minuteMillis
	flushInterval = 3 * time.Second
	// maxMinuteBytes bounds a minute's count, in memory and stored. Workers that come after it is full are left out of it.
	maxMinuteBytes = 1 << 20
	// What a worker and each of its queues take besides their names.
	workerBytes, queueBytes = 48, 16
	pruneChunk              = 500
)

// minute is a row while it is counted.
type minute struct {
	start   int64
	workers []tally
	// places says where each worker is in workers, and polled which queues those have.
	places map[string]int
	polled map[polledQueue]bool
	bytes  int
	// changes counts the notes that were made, and stored those of them that the store has.
	changes, stored int
}

type polledQueue struct {
	place int
	queueName
}

func (s *Service) polling(poll queue.Poll) {
	s.note(poll.WorkerID, func(m *minute, place int) {
		for _, taskType := range poll.TaskTypes {
			m.addQueue(place, queueName{taskType, poll.Domain})
		}
	})
}

func (s *Service) reported(workerID string, t *state.Task) {
	s.note(workerID, func(m *minute, place int) {
		m.addQueue(place, queueName{t.Type, t.Domain})
		worker := &m.workers[place]
		switch t.Status {
		case model.TaskCompleted:
			worker.Completed++
		case model.TaskFailed, model.TaskFailedWithTerminalError, model.TaskCompletedWithErrors:
			worker.Failed++
		default:
			return
		}
		if t.StartTime != 0 {
			worker.Durations.add(bucketOf(t.EndTime - t.StartTime))
		}
	})
}

// note marks a worker as seen, and has count add to its tally.
func (s *Service) note(workerID string, count func(m *minute, place int)) {
	if workerID == "" {
		return
	}
	now := s.host.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.minuteAt(now)
	place, found := m.places[workerID]
	if !found {
		if !m.makeRoom(workerBytes + len(workerID)) {
			return
		}
		place = len(m.workers)
		m.places[workerID], m.workers = place, append(m.workers, tally{WorkerID: workerID})
	}
	m.workers[place].LastSeen = now
	m.changes++
	count(m, place)
	if !s.flushing {
		s.flushing = true
		s.host.Background(s.keepFlushing)
	}
}

func (s *Service) minuteAt(now int64) *minute {
	if len(s.minutes) == 0 || now >= s.minutes[len(s.minutes)-1].start+minuteMillis {
		// In a long outage, what has left the window is never stored.
		s.minutes = slices.DeleteFunc(s.minutes, func(m *minute) bool { return m.start < windowStart(now) })
		s.minutes = append(s.minutes, &minute{start: now, places: map[string]int{}, polled: map[polledQueue]bool{}})
	}
	return s.minutes[len(s.minutes)-1]
}

// windowStart is the earliest start of a minute that reaches into the window.
func windowStart(now int64) int64 { return now - windowMillis - minuteMillis }

func (m *minute) makeRoom(bytes int) bool {
	if m.bytes+bytes > maxMinuteBytes {
		return false
	}
	m.bytes += bytes
	return true
}

func (m *minute) addQueue(place int, name queueName) {
	if key := (polledQueue{place, name}); !m.polled[key] && m.makeRoom(queueBytes+len(name.TaskType)+len(name.Domain)) {
		m.polled[key], m.workers[place].Queues = true, append(m.workers[place].Queues, name)
	}
}

// unstored is a minute as it was at one time, when the store did not have all of it.
type unstored struct {
	row
	of      *minute
	changes int
}

// unstored copies the minutes that have news.
func (s *Service) unstored() (copies []unstored) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.minutes {
		if m.changes == m.stored {
			continue
		}
		copied := row{Workers: slices.Clone(m.workers)}
		copied.Entry = state.Entry{EntryRef: s.table.Ref(strconv.FormatUint(s.node, 10), strconv.FormatInt(m.start, 10)), Time: m.start}
		for i := range copied.Workers {
			copied.Workers[i].Durations = slices.Clone(copied.Workers[i].Durations)
		}
		copies = append(copies, unstored{copied, m, m.changes})
	}
	return copies
}

// keepFlushing returns once the last minute has ended and is stored, or after a last flush when the node stops.
func (s *Service) keepFlushing(intake, life context.Context) {
	for {
		s.host.Wait(intake, nil, flushInterval)
		if s.restIfIdle() {
			return
		}
		if err := s.flush(life); err != nil && life.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
			s.host.Logger.Warn("the workers' counts could not be stored", "error", err)
		}
		if intake.Err() != nil {
			return
		}
	}
}

// restIfIdle forgets the minutes that have ended and are stored, and reports whether that was all of them.
func (s *Service) restIfIdle() bool {
	now := s.host.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.minutes = slices.DeleteFunc(s.minutes, func(m *minute) bool { return m.changes == m.stored && now >= m.start+minuteMillis })
	s.flushing = len(s.minutes) > 0
	return !s.flushing
}

func (s *Service) flush(ctx context.Context) error {
	for _, u := range s.unstored() {
		isNew, body := false, entries.Encode(u.row)
		err := entries.Edit(ctx, s.host.Store, u.Entry.EntryRef, func(entry *state.Entry) error {
			isNew, entry.Time, entry.Body = entry.Version == 0, u.Entry.Time, body
			return s.host.CommitEntries(state.EntryWrite{Entry: *entry})
		})
		if err != nil {
			return err
		}
		s.mu.Lock()
		u.of.stored = u.changes
		s.mu.Unlock()
		if !isNew {
			continue
		}
		if _, err := s.host.Store.PruneEntries(ctx, tallies, windowStart(s.host.Now()), "", pruneChunk); err != nil {
			return err
		}
	}
	return nil
}
