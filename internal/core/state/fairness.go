package state

import (
	"cmp"
	"hash/fnv"
	"strconv"
)

// FairKey stands for a fairness key. The work of one takes turns with that of others.
// A run that was given none has its top run's Key, or its own if it is all that its ancestors wait for.
type FairKey int64

// FairKeyOf returns the number of a fairness key, which is 0 only for none. Keys that share a number share their turns.
func FairKeyOf(name string) FairKey {
	if name == "" {
		return 0
	}
	if key, isRunID := KeyIn(name); isRunID {
		return FairKey(key)
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return FairKey(hash.Sum64()>>1 | 1)
}

// From returns what stands for another namespace's key in this one. Two teams may well choose the same text, and must not share a turn.
func (k FairKey) From(namespace string) FairKey {
	if k == 0 {
		return 0
	}
	return FairKeyOf(namespace + "\x00" + strconv.FormatInt(int64(k), 10))
}

// FairKey returns the key under which the run's work takes turns.
func (r *Run) FairKey() FairKey { return cmp.Or(r.Fair, FairKey(r.Key)) }

// FairKey returns that of the attempt's run.
func (t *Task) FairKey() FairKey { return cmp.Or(t.Fair, FairKey(t.Run)) }
