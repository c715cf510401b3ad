package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// A note has no owner. Conductor keeps the original, so without the note a later import would bring a removed run back.
var importNotes = entries.Table[model.ImportNote]{Kind: "import"}

// ImportNote returns the note on the family of a top run.
func (e *Engine) ImportNote(ctx context.Context, id string) (*model.ImportNote, error) {
	entry, err := e.store.Entry(ctx, importNotes.Ref(id))
	if err != nil {
		return nil, err
	}
	note, err := importNotes.Decode(entry)
	if err == nil {
		note.Version = entry.Version
	}
	return note, err
}

// SaveImportNote replaces the note that has the same Version. No import that began before can commit afterwards.
func (e *Engine) SaveImportNote(id string, note *model.ImportNote) (*model.ImportNote, error) {
	err := e.CommitEntries(e.importNoteWrite(id, note))
	if errors.Is(err, store.ErrEntry) {
		return nil, fault.Conflict("the note on workflow %.100s is not at version %d: another import has changed it", id, note.Version)
	}
	note.Version++
	return note, err
}

func (e *Engine) importNoteWrite(id string, note *model.ImportNote) state.EntryWrite {
	return state.EntryWrite{Entry: state.Entry{EntryRef: importNotes.Ref(id), Version: note.Version, Time: e.now(), Body: entries.Encode(note)}}
}
