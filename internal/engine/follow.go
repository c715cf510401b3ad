package engine

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// A node announces that it awaits a run's end, or any change of it. The node that commits one then announces that it has.
// So a run that nobody awaits costs no announcement. Each topic is followed by the run's key.
const (
	wantsEndTopic    = "\x02"
	wantsChangeTopic = "\x03"
	changedTopic     = "\x04"
)

const (
	// On a shared store an awaited run is read again now and then, in case an announcement came late or was lost.
	firstLookMillis, lastLookMillis = 15, 5000
	// aloneLookMillis replaces the first two looks on a node that has seen no sign of others for aloneMillis.
	aloneLookMillis, aloneMillis = 250, 60_000
)

// followers knows who waits for which runs, here and on other nodes. It remembers a run between two calls,
// so that a client can ask again for many runs at little cost.
type followers struct {
	*node

	mu   sync.Mutex
	runs map[state.Key]*followed
	// wanted holds when other nodes last asked to hear of a run.
	wanted map[interest]int64
	// othersSeen is when another node last showed itself.
	othersSeen int64
}

// interest is in a run's end, or else in any change of it.
type interest struct {
	run     state.Key
	changes bool
}

func (i interest) topic() string {
	if i.changes {
		return topicOf(wantsChangeTopic, i.run)
	}
	return topicOf(wantsEndTopic, i.run)
}

func topicOf(kind string, run state.Key) string { return kind + strconv.FormatInt(int64(run), 36) }

// followed is a run that someone awaits, or did a moment ago.
type followed struct {
	calls []*follower
	// since is when the first call came, and used when the last left.
	since, used int64
	// ends counts the news that it may have ended, so that a look can tell whether it was overtaken.
	ends int
	// openID, unless empty, is the id under which the run may be taken to be open until openUntil.
	openID    string
	openUntil int64
	// assumed is true if that rests on the cache, and not on a look.
	assumed bool
	// ended is the header with which this node has ended it, for the calls that were waiting then.
	ended *state.Run
}

// follower is one call that waits.
type follower struct {
	wake    signal
	changes bool
}

// follow has a call woken by news of some runs, until it calls stop.
func (fs *followers) follow(call *follower, keys []state.Key) (runs []*followed, stop func()) {
	runs, now := make([]*followed, len(keys)), fs.now()
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for i, key := range keys {
		if fs.runs[key] == nil {
			fs.runs[key] = &followed{since: now}
		}
		runs[i] = fs.runs[key]
		runs[i].calls = append(runs[i].calls, call)
	}
	return runs, func() {
		now := fs.now()
		fs.mu.Lock()
		defer fs.mu.Unlock()
		for i, f := range runs {
			f.calls, f.used = slices.DeleteFunc(f.calls, func(other *follower) bool { return other == call }), now
			if len(f.calls) == 0 && f.openID == "" && fs.runs[keys[i]] == f {
				delete(fs.runs, keys[i])
			}
		}
	}
}

// nextLook says when to read a run again that has been awaited since some time, if no news comes.
func (fs *followers) nextLook(since, now int64) int64 {
	switch {
	case !fs.shared:
		return now + ageMillis // only a commit of unknown outcome brings none
	case fs.store.Hears():
		return now + min(max(8*(now-since), firstLookMillis), lastLookMillis)
	}
	return now + min(max((now-since)/20, firstLookMillis), 1000)
}

// committed tells of a Change that this node has stored.
func (fs *followers) committed(change *state.Change) {
	run := change.After
	switch {
	case change.Erase || run != nil && run.Removal != state.Present:
		fs.tell(change.Key, true, nil)
	case run != nil && run.Status.Terminal():
		fs.tell(change.Key, true, run)
	case run != nil:
		fs.tell(change.Key, false, nil)
	}
}

// claimed tells of tasks that this node hands out.
func (fs *followers) claimed(tasks []*state.Task) {
	for _, t := range tasks {
		fs.tell(t.Run, false, nil)
	}
}

// tell wakes the calls that wait for a run that this node has changed, here and on other nodes.
func (fs *followers) tell(key state.Key, over bool, ended *state.Run) {
	fs.mu.Lock()
	if f := fs.runs[key]; f != nil {
		f.ended = ended
		fs.wake(key, f, over)
	}
	wanted := fs.wanted[interest{key, true}] != 0 || over && fs.wanted[interest{key, false}] != 0
	fs.mu.Unlock()
	if wanted {
		fs.store.Announce([]string{topicOf(changedTopic, key)})
	}
}

// wake needs the lock. mayBeOver is false if the run is known to be open still.
func (fs *followers) wake(key state.Key, f *followed, mayBeOver bool) {
	if mayBeOver {
		f.ends, f.openID, f.assumed = f.ends+1, "", false
	}
	for _, call := range f.calls {
		if mayBeOver || call.changes {
			call.wake.fire()
		}
	}
	if len(f.calls) == 0 && f.openID == "" {
		delete(fs.runs, key)
	}
}

// heard acts on another node's announcement, and reports whether it was about an awaited run.
func (fs *followers) heard(topic string) bool {
	now := fs.now()
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.othersSeen = now
	if topic == "" || !slices.Contains([]string{wantsEndTopic, wantsChangeTopic, changedTopic}, topic[:1]) {
		return false
	}
	number, err := strconv.ParseInt(topic[1:], 36, 64)
	key := state.Key(number)
	switch f := fs.runs[key]; {
	case err != nil:
	case topic[:1] != changedTopic:
		fs.wanted[interest{key, topic[:1] == wantsChangeTopic}] = now
	case f != nil:
		f.ended = nil
		fs.wake(key, f, true)
	}
	return true
}

// wakeAll has every call see that the node drains.
func (fs *followers) wakeAll() {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(fs.runs)) {
		fs.wake(key, fs.runs[key], true)
	}
}

// forget drops what nobody has asked for since a time.
func (fs *followers) forget(since int64) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	maps.DeleteFunc(fs.runs, func(_ state.Key, f *followed) bool { return len(f.calls) == 0 && f.used < since })
	maps.DeleteFunc(fs.wanted, func(_ interest, asked int64) bool { return asked < since })
}
