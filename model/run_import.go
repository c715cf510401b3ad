package model

// RunImport brings one family of runs from a Conductor server: a top run and all its sub-workflows.
type RunImport struct {
	// Runs are as GET /workflow/{id} shows them there, the top run first. Each gets the status that it has here.
	Runs []*Workflow `json:"runs"`
	// Logs are the lines of their tasks.
	Logs []TaskExecLog `json:"logs,omitempty"`
	// NoteVersion must be the Version of the family's ImportNote.
	NoteVersion int64 `json:"noteVersion,omitzero"`
	// DryRun only checks that the family could be imported.
	DryRun bool `json:"dryRun,omitzero"`
}

// ImportResult answers a RunImport.
type ImportResult struct {
	// WorkerTasks has the time at which each open task for a worker is due, by its id.
	WorkerTasks map[string]int64 `json:"workerTasks"`
}

// ImportNote says what an import has done to a family on Conductor, so that another can finish or undo that.
// It holds no payload, and outlives the imported runs.
type ImportNote struct {
	// Version rises by one with each write, and with the import. A family that has no note has version 0.
	Version int64 `json:"version"`
	// Imported is set by the commit that stores the family.
	Imported bool `json:"imported"`
	// Paused lists the runs that were RUNNING before the import paused them.
	Paused []string `json:"paused,omitempty"`
	// Postponed has the worker tasks that the import took out of their queues, by id.
	Postponed map[string]PostponedTask `json:"postponed,omitempty"`
	// Open lists the tasks that were imported while they waited for a result, and Tasks counts all that were imported.
	Open  []string `json:"open,omitempty"`
	Tasks int      `json:"tasks,omitzero"`
}

// PostponedTask is a worker task as it was before an import postponed it.
type PostponedTask struct {
	DueTime              int64 `json:"dueTime"`
	UpdateTime           int64 `json:"updateTime"`
	CallbackAfterSeconds int64 `json:"callbackAfterSeconds"`
	PollCount            int   `json:"pollCount"`
}
