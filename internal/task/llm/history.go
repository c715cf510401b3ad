package llm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const firstPage, longestPage = 16, 256

// history reads the turns that one chat attempt follows. Use it only under graph.Catch.
type history struct {
	source graph.Source
	chat   *state.Task
	// masked are hidden in all that it reads. cache may be nil, and is good for one generation of the run.
	masked     []string
	cache      *Cache
	generation int

	// loops are the loop attempts that it has looked for.
	loops map[int]*state.Task
}

// strand is the attempts of one ref that a chat can see: like an expression, it sees what is in a batch only from that batch.
type strand struct {
	ref, role string
	batch     state.Scope
}

// turns returns the chat's own earlier passes and its participants' attempts, oldest first.
func (h *history) turns(d *dialogue) (turns []turn) {
	if d.History != nil && !*d.History {
		return nil
	}
	chat, participants := h.chat, d.Participants
	if batch := chat.Scope.Batches(); len(chat.Scope) > len(batch) {
		turns = h.read(strand{chat.Ref, cmp.Or(roleOf(participants[chat.LocalRef()]), roleAssistant), batch})
	}
	for _, ref := range slices.Sorted(maps.Keys(participants)) {
		if ref != chat.LocalRef() {
			turns = slices.Concat(turns, h.read(h.strandOf(ref, roleOf(participants[ref]))))
		}
	}
	return slices.SortedStableFunc(slices.Values(turns), func(a, b turn) int { return cmp.Compare(a.n, b.n) })
}

func roleOf(given string) string {
	if role := strings.ToLower(given); role == roleUser || role == roleSystem {
		return role
	}
	return roleAssistant
}

// strandOf finds a participant. A skill's own refs shadow the run's.
func (h *history) strandOf(ref, role string) strand {
	chat := h.chat
	refs := slices.Compact([]string{chat.RefPrefix() + ref, ref})
	for _, ref := range refs {
		for batch := chat.Scope.Batches(); ; batch = batch[:len(batch)-1].Batches() {
			// One attempt tells how deep the ref is, and the newest is found without reading the other batches.
			if t := graph.NewestUnder(h.source, ref, batch); t != nil && slices.Equal(t.Scope.Batches(), batch) {
				return strand{ref, role, batch}
			}
			if len(batch) == 0 {
				break
			}
		}
	}
	return strand{}
}

// read takes the turns that can no longer change from the cache, and adds to those.
func (h *history) read(s strand) []turn {
	if s.ref == "" {
		return nil
	}
	key := strandKey{run: h.chat.RunID, generation: h.generation, chat: h.chat.Ref, skill: h.chat.InSkill, ref: s.ref, role: s.role, batch: s.batch.Key()}
	known := h.cache.get(key)
	if known.last >= h.chat.N {
		known = settled{}
	}
	var attempts []*state.Task
	for t := range graph.Paged(h.source, state.Select{Refs: []string{s.ref}, Pass: key.batch, Under: key.batch != "", After: known.last}, firstPage, longestPage) {
		if t.N >= h.chat.N {
			break
		}
		attempts = append(attempts, t)
	}
	turns, keeping := slices.Clip(known.turns), true
	for i, t := range attempts {
		next := h.chat.N
		if i+1 < len(attempts) {
			next = attempts[i+1].N
		}
		dropped, mayBeDropped := h.dropped(t)
		final := t.Settled && h.endedInTime(t) && !mayBeDropped
		if h.counts(t, s) && !dropped {
			added, whole := h.turnOf(t, s, next)
			turns, final = append(turns, added), final && whole
		}
		if keeping = keeping && final; keeping {
			known = known.with(t.N, turns)
		}
	}
	h.cache.put(key, known)
	return turns
}

// counts reports whether an attempt is the outcome of its task, and was so when the chat first asked.
func (h *history) counts(t *state.Task, s strand) bool {
	switch {
	case !h.endedInTime(t) || t.Retried || t.Rewound || t.Undone || t.Status == model.TaskSkipped:
		return false
	case t.Ref == h.chat.Ref && t.Pass == h.chat.Pass:
		return false
	}
	return slices.Equal(t.Scope.Batches(), s.batch)
}

// endedInTime leaves out what has ended since the chat's first attempt, so that a retry sends the same messages.
func (h *history) endedInTime(t *state.Task) bool {
	return !t.Open() && t.N < h.chat.N && t.EndTime <= cmp.Or(h.chat.FirstScheduled, h.chat.ScheduledTime)
}

// dropped reports whether keepLastN has given up an attempt's pass, which may not be deleted yet, and whether it may do so later.
func (h *history) dropped(t *state.Task) (now, later bool) {
	for _, pass := range t.Scope {
		if pass.Batch {
			continue
		}
		loop := h.loop(pass.Loop)
		if loop == nil || pass.Number <= loop.Loop.Dropped {
			return true, true
		}
		later = later || kind.DropsPasses(graph.NodeOf(h.source, loop).Task)
	}
	return false, later
}

func (h *history) loop(n int) *state.Task {
	loop, known := h.loops[n]
	if !known {
		if h.loops == nil {
			h.loops = map[int]*state.Task{}
		}
		loop = cmp.Or(h.source.Select(state.Select{Numbers: []int{n}})...)
		h.loops[n] = loop
	}
	return loop
}

// toolAttempts returns the attempts of the tasks that a reply's calls have become, by the calls' ids. The reply's task next ran as attempt next.
func (h *history) toolAttempts(reply *state.Task, ids []string, next int) map[string][]*state.Task {
	found := map[string][]*state.Task{}
	prefix, refs := reply.RefPrefix(), make([]string, len(ids))
	for i, id := range ids {
		refs[i] = prefix + id
	}
	for chunk := range slices.Chunk(refs, longestPage) {
		for _, t := range h.source.Select(state.Select{Refs: chunk, Pass: reply.Pass, InPass: true, After: reply.N}) {
			found[t.LocalRef()] = append(found[t.LocalRef()], t)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id] != nil })
	if len(missing) == 0 {
		return found
	}
	// No index finds a ref by its start, so this looks through what lies between the two turns.
	batch := reply.Scope.Batches()
	for t := range graph.Paged(h.source, state.Select{After: reply.N}, firstPage, longestPage) {
		if t.N >= next {
			break
		}
		if t.InSkill != reply.InSkill || t.Retired || t.Undoes != 0 || len(t.Scope) < len(batch) || !slices.Equal(t.Scope[:len(batch)], batch) {
			continue
		}
		ref := t.LocalRef()
		for _, id := range missing {
			if ref == id || strings.HasPrefix(ref, id+"_") && !slices.Contains(ids, ref) {
				found[id] = append(found[id], t)
				break
			}
		}
	}
	return found
}
