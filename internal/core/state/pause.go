package state

// QueuePauses has an entry for each task type whose queues were ever paused. Its Time is that of the last pause or
// resumption. While they are paused its body is the type and its Status label is Paused; otherwise both are empty.
const QueuePauses EntryKind = "queue-pause"

// Paused labels the entry of a task type whose queues hand out nothing.
const Paused = "paused"

// PauseOf names the entry that says whether a task type's queues are paused.
func PauseOf(taskType string) EntryRef { return EntryRef{Kind: QueuePauses, ID: EntryID(taskType)} }
