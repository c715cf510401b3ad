package state

// Drains has an entry for each drained worker, whose body is the worker's id and whose Status label is Paused.
const Drains EntryKind = "worker-drain"

// DrainOf names the entry that exists while a worker is drained.
func DrainOf(workerID string) EntryRef { return EntryRef{Kind: Drains, ID: EntryID(workerID)} }
