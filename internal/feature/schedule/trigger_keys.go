package schedule

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// keptTriggers is how many keys a schedule remembers. A repeat follows its lost reply closely.
const keptTriggers = 32

// keyedTrigger is the slot of a trigger, under the hash of its key.
type keyedTrigger struct {
	Key  string `json:"key"`
	Time int64  `json:"time"`
}

// triggerOf returns the time of a key's slot, or 0.
func (k *kept) triggerOf(key string) int64 {
	for _, trigger := range slices.Backward(k.Triggers) {
		if trigger.Key == state.EntryID(key) {
			return trigger.Time
		}
	}
	return 0
}

func (k *kept) noteTrigger(key string) {
	if key != "" {
		k.Triggers = append(k.Triggers[max(len(k.Triggers)+1-keptTriggers, 0):], keyedTrigger{state.EntryID(key), k.LastTrigger})
	}
}
