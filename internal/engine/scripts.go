package engine

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// A decision waits only briefly for a script. If that is slower, the decision is made again up to the step that needs
// it, and committed. The script goes on outside the mailbox, and a later decision finds its result here.
const (
	// scriptBudgetMillis is how long scripts may hold up a decision before what it has is committed.
	scriptBudgetMillis = 200
	// scriptWait is how long a decision waits for one script.
	scriptWait = 250 * time.Millisecond
	// maxAwaitedBytes bounds the scripts that go on between decisions. The runs of the rest try again at their deadlines.
	maxAwaitedBytes = 64 << 20
	// evaluationBytes is about what one takes besides its source and input.
	evaluationBytes = 16 << 10
)

// digest stands for a script and its input.
type digest struct {
	language      eval.Language
	source, input [sha256.Size]byte
}

// evaluation is one run of a script. Its result goes into one Change.
type evaluation struct {
	key      state.FairKey
	bytes    int
	cancel   context.CancelFunc
	finished signal

	// evaluations.mu guards done and awaited. The rest is set before done.
	done, awaited bool
	result        jsonv.Raw
	err           error
	millis        int64
}

// memo holds a run's evaluations whose results no Change has stored yet. Only the one who decides for the run uses it.
type memo struct{ byDigest map[digest][]*evaluation }

// spend forgets the results that a Change has stored, so that an equal request runs its script anew.
func (m *memo) spend(used map[digest]int) {
	for request, count := range used {
		m.byDigest[request] = m.byDigest[request][count:]
		if len(m.byDigest[request]) == 0 {
			delete(m.byDigest, request)
		}
	}
}

// drop forgets the evaluations, and stops those that go on.
func (m *memo) drop() {
	for _, list := range m.byDigest {
		for _, v := range list {
			v.cancel()
		}
	}
	m.byDigest = nil
}

// evaluations keeps the memos of runs between their decisions.
type evaluations struct {
	*node
	scripts   Evaluator
	mailboxes *mailboxes

	mu           sync.Mutex
	byRun        map[state.Key]memo
	awaitedBytes int
	// awaitedByKey divides awaitedBytes.
	awaitedByKey map[state.FairKey]int
}

// stall says at which round of its agenda a decision must stop for a slow script. The zero value is nowhere.
type stall struct {
	round int
	on    *evaluation
}

func (all *evaluations) take(key state.Key) *memo {
	all.mu.Lock()
	defer all.mu.Unlock()
	defer delete(all.byRun, key)
	return new(all.byRun[key])
}

func (all *evaluations) keep(key state.Key, m *memo) {
	if len(m.byDigest) == 0 {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRun == nil {
		all.byRun = map[state.Key]memo{}
	}
	raced := all.byRun[key] // a new run's start is decided outside its mailbox
	raced.drop()
	all.byRun[key], m.byDigest = *m, nil
}

func (all *evaluations) isDone(v *evaluation) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return v.done
}

// finish reports whether a run waits for the evaluation.
func (all *evaluations) finish(v *evaluation) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	v.done = true
	if v.awaited {
		all.countAwaited(v.key, -v.bytes)
	}
	return v.awaited
}

func (all *evaluations) countAwaited(key state.FairKey, bytes int) {
	if all.awaitedByKey == nil {
		all.awaitedByKey = map[state.FairKey]int{}
	}
	all.awaitedBytes += bytes
	all.awaitedByKey[key] += bytes
	if all.awaitedByKey[key] == 0 {
		delete(all.awaitedByKey, key)
	}
}

func (all *evaluations) hasRoomFor(v *evaluation) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	// A key's own weigh more, so that it leaves room for other keys.
	return v.done || v.awaited || all.awaitedBytes+all.awaitedByKey[v.key]/4 < maxAwaitedBytes
}

// await notes that a run waits for an evaluation. It reports false if that is done already.
func (all *evaluations) await(v *evaluation) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if !v.done && !v.awaited {
		v.awaited = true
		all.countAwaited(v.key, v.bytes)
	}
	return !v.done
}

// mayEvaluate keeps Python, which may have effects, from seeing what a child has given before that is stored.
func (w *world) mayEvaluate(request eval.Request) bool {
	return !w.joined && (len(w.children) == 0 || request.Language != eval.Python)
}

func (w *world) Eval(request eval.Request) (jsonv.Raw, error) {
	if !w.mayEvaluate(request) {
		return nil, errNotAlone
	}
	began := w.e.now()
	result, err := w.e.evaluations.scripts.Eval(withKey(w.ctx, w.decision.Run().FairKey()), request)
	w.evalMillis += w.e.now() - began
	return result, err
}

func (w *world) TryEval(request eval.Request) (jsonv.Raw, error) {
	if !w.mayEvaluate(request) {
		return nil, errNotAlone
	}
	began := w.e.now()
	request, err := w.e.evaluations.scripts.Detach(withKey(w.ctx, w.decision.Run().FairKey()), request)
	w.evalMillis += w.e.now() - began
	if err != nil {
		return nil, err
	}
	input := request.Input.(jsonv.Raw)
	id := digest{request.Language, sha256.Sum256([]byte(request.Source)), sha256.Sum256(input)}
	if w.memo.byDigest == nil {
		w.memo.byDigest = map[digest][]*evaluation{}
	}
	if len(w.memo.byDigest[id]) == w.evaluated[id] {
		v := w.e.evaluations.start(w.key, w.decision.Run().FairKey(), request, evaluationBytes+len(request.Source)+len(input))
		w.memo.byDigest[id] = append(w.memo.byDigest[id], v)
		w.e.runtime.Wait(w.e.life, v.finished, scriptWait)
	}
	v := w.memo.byDigest[id][w.evaluated[id]]
	if !w.e.evaluations.isDone(v) {
		w.stall.on = v
		return nil, decider.ErrSlowScript
	}
	if w.evaluated == nil {
		w.evaluated = map[digest]int{}
	}
	w.evaluated[id]++
	w.evalMillis += v.millis
	return v.result, v.err
}

func (w *world) OutOfTime() bool { return w.evalMillis >= scriptBudgetMillis }

// start runs a script in the background, and then moves on a run that waits for it.
func (all *evaluations) start(run state.Key, key state.FairKey, request eval.Request, bytes int) *evaluation {
	ctx, cancel := context.WithCancel(withKey(all.life, key))
	v := &evaluation{key: key, bytes: bytes, cancel: cancel, finished: newSignal()}
	all.loops.Go(func() {
		defer cancel()
		began := all.now()
		v.result, v.err = all.scripts.Eval(ctx, request)
		v.millis = all.now() - began
		if all.finish(v) {
			all.mailboxes.continueRun(run, nil)
		}
		v.finished.fire()
	})
	return v
}

// awaitScript tidies up after a decision that is final, and reports whether its run must now wait for a slow script.
func (w *world) awaitScript(run *state.Run) bool {
	if run == nil || run.Draining || !run.Busy() {
		w.memo.drop()
		return false
	}
	w.memo.spend(w.evaluated)
	all, slow := &w.e.evaluations, w.stall.on
	if slow != nil && !all.hasRoomFor(slow) {
		w.memo.drop()
		return true
	}
	all.keep(w.key, w.memo)
	if slow != nil && !all.await(slow) {
		w.e.mailboxes.continueRun(w.key, nil)
	}
	return slow != nil
}
