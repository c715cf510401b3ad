package state

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// EntryKind is a family of entries. Its values are stored.
type EntryKind string

// EntryRef names an entry. IDs are short text, such as EntryID makes.
type EntryRef struct {
	Kind EntryKind
	ID   string
}

// Entry is a small versioned row outside any run: a line of the event log, a callback to deliver, a schedule's slot.
// It can be written in the same Change as a run, which is how an effect and the mark that it has happened commit together.
// Entries outlive runs, until they are deleted or pruned, but the data of their Owners does not.
type Entry struct {
	EntryRef
	// Version is 0 for an entry that is not stored, and rises by one with every write.
	Version int64
	// Time orders and ages entries.
	Time int64
	// Due, unless 0, is when a node is handed the entry. It is handed out again, under a lease, until it is rewritten.
	Due  int64
	Body []byte
}

// Labels are what entries are found by. They are only compared for equality, and are not read back.
type Labels struct {
	Run                            Key
	Topic, Subject, Source, Status string
}

// EntryWrite stores or deletes an entry. Its Version is the one that was read, and guards it.
type EntryWrite struct {
	Entry
	Labels Labels
	Delete bool
	// Guard writes nothing: the Version only guards the Change. Any number of guards may name one entry.
	Guard bool
	// Owners are the runs whose data the Body holds. Once one of them is removed, the Body becomes Remains, at the same
	// Version. Without Remains the entry is deleted, though not while it is due.
	Owners  []Key
	Remains []byte
}

// Discarded is the Remains of an entry that stands for data outside the store. Left with those, the entry loses its Subject
// and falls due, so that its feature deletes that data.
const Discarded = `{"discarded":true}`

// EntryID makes an id from any texts.
func EntryID(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// EventLog is the kind of the event log's rows, whose Subject is a handler and whose Status is a model.EventStatus.
const EventLog EntryKind = "event"
