// Package file keeps the files of runs, and the payloads that Conductor's Java SDK uploads apart from a request.
//
// A file is an entry that names a content, and a content is bytes in the store or a bucket, with an entry of its own.
// That entry is committed before the first byte and deleted after the last, and is due whenever no file needs the bytes.
// So nothing is left behind by a crash, and nothing has to search for it.
package file

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"mime"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	// looseAge is how long a file is kept whose upload is not confirmed, or whose workflow id is no run's.
	looseAge     = 24 * time.Hour
	maxNameBytes = 1024
	// deletesAtOnce keeps the removal of a run with many files from opening a connection to the bucket for each.
	deletesAtOnce = 16
)

// Options say where files are kept.
type Options struct {
	// Store is the namespace's own. A transfer either way holds StoreMemory there.
	Store       store.Contents
	StoreMemory int64
	// Bucket, unless nil, gets the new files. An upload to it holds BucketMemory.
	Bucket       store.Contents
	BucketMemory int64
	// PublicURL, unless empty, is what signed URLs begin with.
	PublicURL string
	// Random, unless nil, is what the ids of files and contents are made of, in place of crypto/rand.
	Random io.Reader
	// Transferred, unless nil, is told of each upload and download that has ended.
	Transferred func(direction string, bytes int64, err error)
}

// Service is one namespace's files.
type Service struct {
	Options
	host  *feature.Host
	files entries.Table[row]
	// contents also loads the entries of objects, which differ only in their kind.
	contents entries.Table[contentRow]
	deleting feature.Locks
}

// New adds the service to its host's hooks.
func New(host *feature.Host, options Options) *Service {
	s := &Service{Options: options, host: host, files: feature.NewTable[row](host, store.FileEntry), contents: feature.NewTable[contentRow](host, store.ContentEntry)}
	if s.Random == nil {
		s.Random = rand.Reader
	}
	host.LastUses.Add(s.lastUse)
	if s.Transferred == nil {
		s.Transferred = func(string, int64, error) {}
	}
	feature.OnDueRow(host, s.files, "dropping a file", feature.DeleteDamaged, s.expire)
	for _, kind := range []state.EntryKind{store.ContentEntry, store.ObjectEntry} {
		feature.OnDueRow(host, feature.NewTable[contentRow](host, kind), "deleting a file's content", feature.KeepDamaged, s.sweep)
	}
	return s
}

// Run implements feature.Feature. All background work comes from entries that fall due.
func (*Service) Run(context.Context) error { return nil }

func (s *Service) after(age time.Duration) int64 { return s.host.Now() + age.Milliseconds() }

func (s *Service) newID() uuid.UUID { return uuid.Must(uuid.NewRandomFromReader(s.Random)) }

func (s *Service) newRow() *row {
	now := s.host.Now()
	file := &row{Secret: rand.Text(), Updated: now}
	file.Entry = state.Entry{EntryRef: state.EntryRef{Kind: store.FileEntry, ID: s.newID().String()}, Time: now}
	return file
}

// draft returns the row of a new file, which is not stored yet.
func (s *Service) draft(ctx context.Context, request *model.FileRequest) (*row, error) {
	broken := append(validate.Name("workflowId", request.WorkflowID), validate.Name("taskId", request.TaskID)...)
	broken.Need(len(request.FileName) <= maxNameBytes, "fileName", "must have at most 1024 bytes")
	if request.ContentType != "" {
		_, _, err := mime.ParseMediaType(request.ContentType)
		broken.Need(err == nil && len(request.ContentType) <= maxNameBytes, "contentType", "must be a media type, such as text/csv")
	}
	if strings.TrimSpace(request.WorkflowID) == "" {
		return nil, fault.Invalid("workflowId is required: it names the run that the file belongs to")
	}
	if err := broken.Err(); err != nil {
		return nil, err
	}
	file := s.newRow()
	file.WorkflowID, file.TaskID, file.Name, file.Type = request.WorkflowID, request.TaskID, request.FileName, request.ContentType
	file.Expires = s.after(looseAge)
	// Conductor takes any text for a workflow id. One that this server could have made is of a removed run, or another namespace's.
	switch run, err := s.host.Header(ctx, request.WorkflowID); {
	case err == nil:
		file.Run, file.Family = run.Key, familyOf(run)
	case !errors.Is(err, fault.ErrNotFound) || looksLikeARun(request.WorkflowID):
		return nil, err
	}
	return file, nil
}

func looksLikeARun(id string) bool {
	_, spelt := state.KeyIn(id)
	derived, err := uuid.Parse(id)
	return spelt || err == nil && derived.Version() == 3
}

// put makes a whole file in one step. The checksum, unless nil, is the SHA-256 that its sender expects.
func (s *Service) put(ctx context.Context, file *row, from io.Reader, checksum []byte) (*model.File, error) {
	err := s.receive(ctx, from, s.fileBound(), checksum, func(got *upload) error {
		file.confirm(s.host.Now())
		kept := file.attach(got)
		return s.host.CommitEntries(kept, file.write())
	})
	if err != nil {
		return nil, err
	}
	return file.view(), nil
}

func noSuchFile(id string) error { return fault.NotFound("file not found: %.100s", id) }

// edit is a compare-and-swap of a file or a payload that exists.
func (s *Service) edit(ctx context.Context, id string, change func(*row) error) error {
	return s.files.Edit(ctx, state.EntryRef{Kind: store.FileEntry, ID: id}, func(file *row) error {
		if !file.Stored() || file.Discarded {
			return noSuchFile(id)
		}
		return change(file)
	})
}

func (s *Service) load(ctx context.Context, id string) (found *row, err error) {
	err = s.edit(ctx, id, func(file *row) error {
		found = file
		return nil
	})
	return found, err
}

// replace commits a file with another content, or else deletes it, and gives up the content that it had.
func (s *Service) replace(ctx context.Context, old *content, writes ...state.EntryWrite) error {
	if old != nil {
		kept, err := s.contents.Load(ctx, old.ref())
		if err != nil {
			return err
		}
		writes = append(writes, kept.discard(s.host.Now()))
	}
	return s.host.CommitEntries(writes...)
}

// expire deletes a file that has fallen due. The content of a removed run's file has fallen due by itself.
func (s *Service) expire(ctx context.Context, file *row) error {
	if !file.Discarded && (file.Expires == 0 || file.Expires > s.host.Now()) {
		return nil // it has been rewritten since
	}
	return s.replace(ctx, file.Content, file.Deletion())
}

func (s *Service) list(ctx context.Context, workflowID string, start, size int) (model.SearchResult[model.File], error) {
	page, err := s.files.Find(ctx, store.EntryFilter{Labels: state.Labels{Subject: workflowID}, Start: start, Size: size, Count: true})
	result := model.SearchResult[model.File]{TotalHits: int64(page.Total), Results: make([]model.File, len(page.Hits))}
	for i, file := range page.Hits {
		result.Results[i] = *file.view()
	}
	return result, err
}

// OfTask is the task.Files of an outgoing task.
type OfTask struct {
	Service *Service
	Task    *state.Task
}

func (t OfTask) runID(ctx context.Context) (string, error) {
	run, err := t.Service.host.Store.Run(ctx, t.Task.Run)
	if err != nil {
		return "", err
	}
	return run.ID, nil
}

// Store implements task.Files.
func (t OfTask) Store(ctx context.Context, name, contentType string, content io.Reader) (*model.File, error) {
	runID, err := t.runID(ctx)
	if err != nil {
		return nil, err
	}
	file, err := t.Service.draft(ctx, &model.FileRequest{WorkflowID: runID, TaskID: t.Task.ID(), FileName: name, ContentType: contentType})
	if err != nil {
		return nil, err
	}
	return t.Service.put(ctx, file, content, nil)
}

// Open implements task.Files.
func (t OfTask) Open(ctx context.Context, handle string) (io.ReadCloser, *model.File, error) {
	id, isHandle := model.FileID(handle)
	if !isHandle {
		return nil, nil, fault.Invalid("%.100q is not a file's handle, which begins with %s", handle, model.FileHandlePrefix)
	}
	runID, err := t.runID(ctx)
	if err != nil {
		return nil, nil, err
	}
	file, err := t.Service.readable(ctx, runID, id)
	if err == nil {
		err = file.checkUploaded()
	}
	if err != nil {
		return nil, nil, err
	}
	content, err := t.Service.open(ctx, file.Content)
	if err != nil {
		return nil, nil, err
	}
	return content, file.view(), nil
}
