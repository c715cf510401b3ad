package state

import (
	"crypto/md5"
	"encoding/binary"

	"github.com/google/uuid"
)

// Key is a run's number in the store: its creation time in milliseconds, then KeyCounterBits of a counter.
// Every row of a run carries it. Run and task ids spell it out, so that neither needs an index.
type Key int64

// KeyCounterBits is how many low bits of a Key tell apart the runs of one millisecond.
const KeyCounterBits = 21

const (
	runIDVersion  = 7
	taskIDVersion = 8
	restBits      = 53
)

// spell lays a key out as a UUID that starts with its time. The low restBits of rest fill what is left.
func spell(version uint64, key Key, rest uint64) string {
	counter := uint64(key) & (1<<KeyCounterBits - 1)
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], uint64(key>>KeyCounterBits)<<16|version<<12|counter>>9)
	binary.BigEndian.PutUint64(id[8:], 1<<63|(counter&511)<<restBits|rest&(1<<restBits-1))
	return id.String()
}

func read(version uint64, text string) (key Key, rest uint64, ok bool) {
	id, err := uuid.Parse(text)
	if err != nil {
		return 0, 0, false
	}
	high, low := binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])
	key = Key(high>>16<<KeyCounterBits | high&0xfff<<9 | low>>restBits&511)
	rest = low & (1<<restBits - 1)
	return key, rest, key > 0 && spell(version, key, rest) == text
}

// RunID returns the id of a run that a client starts.
func RunID(key Key, random uint64) string { return spell(runIDVersion, key, random) }

// KeyIn returns the key that a RunID spells out. Other ids are aliases, which only the store can resolve.
// The caller still compares the id with that of the run it finds.
func KeyIn(runID string) (Key, bool) {
	key, _, ok := read(runIDVersion, runID)
	return key, ok
}

// DerivedID returns the version-3 UUID of name, without a namespace: the id of a run that another run starts.
func DerivedID(name string) string {
	id := uuid.UUID(md5.Sum([]byte(name)))
	id[6] = id[6]&0x0f | 0x30
	id[8] = id[8]&0x3f | 0x80
	return id.String()
}

// TaskAddress names an attempt. In deadlines, N is 0 for the run itself.
type TaskAddress struct {
	Run Key `json:"run"`
	N   int `json:"n"`
}

// ID returns the task id.
func (a TaskAddress) ID() string { return spell(taskIDVersion, a.Run, uint64(a.N)) }

// AddressIn returns the attempt that a task id names.
func AddressIn(taskID string) (TaskAddress, bool) {
	key, n, ok := read(taskIDVersion, taskID)
	return TaskAddress{Run: key, N: int(n)}, ok && n > 0 && n < 1<<31
}
