package file

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const storageType = "CONDUCTOR"

// row is a file, under its id. Its JSON is a storage format.
type row struct {
	entries.Row
	// Discarded is all that is left once its run is removed.
	Discarded bool `json:"discarded,omitzero"`

	WorkflowID string `json:"workflowId,omitzero"`
	// Run is 0 if no run has that id.
	Run state.Key `json:"run,omitzero"`
	// Family is the first of the runs that led to that one.
	Family state.Key `json:"family,omitzero"`
	TaskID string    `json:"taskId,omitzero"`
	Name   string    `json:"name,omitzero"`
	Type   string    `json:"type,omitzero"`
	// Payload, unless empty, is the type of the external payload that this is. Only the route that uploads it shows it as a file.
	Payload string `json:"payload,omitzero"`
	// Secret signs its URLs, so one is good on any node, and for no other file or namespace.
	Secret string `json:"secret"`

	// Content is nil until something has been uploaded, and may be replaced until the file is Confirmed.
	Content   *content `json:"content,omitzero"`
	Confirmed bool     `json:"confirmed,omitzero"`
	Updated   int64    `json:"updated"`
	// Expires is 0 for a file that stays as long as its run.
	Expires int64 `json:"expires,omitzero"`
}

type content struct {
	ID       string `json:"id"`
	InBucket bool   `json:"inBucket,omitzero"`
	Size     int64  `json:"size"`
	SHA256   string `json:"sha256"`
}

func (c *content) ref() state.EntryRef {
	if c.InBucket {
		return state.EntryRef{Kind: store.ObjectEntry, ID: c.ID}
	}
	return state.EntryRef{Kind: store.ContentEntry, ID: c.ID}
}

// ownedBy has the removal of a run, unless that is 0, discard an entry.
func ownedBy(run state.Key, write state.EntryWrite) state.EntryWrite {
	if run != 0 {
		write.Owners, write.Remains = []state.Key{run}, []byte(state.Discarded)
	}
	return write
}

func (r *row) write() state.EntryWrite {
	write := state.EntryWrite{Entry: r.Entry}
	write.Body, write.Due = entries.Encode(r), r.Expires
	if r.Payload == "" {
		write.Labels = state.Labels{Subject: r.WorkflowID, Run: r.Family}
	}
	return ownedBy(r.Run, write)
}

// attach gives the file a content, and returns the write that must commit with the file's.
func (r *row) attach(got *upload) state.EntryWrite {
	r.Content = &got.content
	return got.row.keep(r.Run)
}

func (r *row) confirm(now int64) {
	r.Confirmed, r.Updated = true, now
	if r.Run != 0 {
		r.Expires = 0
	}
}

func (r *row) handle() string { return model.FileHandlePrefix + r.Entry.ID }

func (r *row) checkUploaded() error {
	if !r.Confirmed {
		return fault.Invalid("the upload of file %s is not complete", r.Entry.ID)
	}
	return nil
}

func (r *row) checkUploading() error {
	if r.Confirmed {
		return fault.Conflict("the upload of file %s is complete, so it can no longer change", r.Entry.ID)
	}
	return nil
}

func (r *row) view() *model.File {
	file := &model.File{
		Handle: r.handle(), FileName: r.Name, ContentType: r.Type, StorageType: storageType, UploadStatus: model.FileUploading,
		WorkflowID: r.WorkflowID, TaskID: r.TaskID, CreatedAt: r.Entry.Time, UpdatedAt: r.Updated,
	}
	if r.Confirmed {
		file.UploadStatus, file.FileSize, file.ContentHash = model.FileUploaded, r.Content.Size, r.Content.SHA256
	}
	return file
}

// contentRow stands for bytes that may exist. It is being uploaded, or kept, or else to be deleted. Its JSON is a storage format.
type contentRow struct {
	entries.Row
	// Leased is until when an upload may go on writing.
	Leased int64 `json:"leased,omitzero"`
	Kept   bool  `json:"kept,omitzero"`
}

func (c *contentRow) become(next contentRow, due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: c.Entry}
	write.Body, write.Due = entries.Encode(next), due
	return write
}

func (c *contentRow) lease(until int64) state.EntryWrite {
	return c.become(contentRow{Leased: until}, until)
}

func (c *contentRow) keep(run state.Key) state.EntryWrite {
	return ownedBy(run, c.become(contentRow{Kept: true}, 0))
}

func (c *contentRow) discard(now int64) state.EntryWrite { return c.become(contentRow{}, now) }
