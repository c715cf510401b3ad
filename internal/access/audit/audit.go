// Package audit keeps the log of changes and control calls.
//
// A call is written down before it acts, and again with its outcome. So nothing takes effect
// without a line, even if the node dies in between.
package audit

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	kind state.EntryKind = "audit"

	// ownTopic labels the lines that are Own.
	ownTopic = "own"

	maxTextBytes = 2048
	maxNames     = 1000
	maxNameBytes = 200
)

// Log is safe for concurrent use.
type Log struct{ Store store.EntryStore }

// Line is one call. The JSON of its AuditEntry is a storage format.
type Line struct {
	model.AuditEntry
	// WorkflowID is the run that the path names, by which the line can be found.
	WorkflowID string
	// Own is true of a call within the log's namespace. That of the default one also has the server's calls, which tell of other teams.
	Own bool

	id      string
	version int64
}

// Write stores a line, or replaces what was stored for it before.
func (l Log) Write(line *Line) error {
	write, err := l.entryOf(line)
	if err == nil {
		err = l.Store.CommitEntries(write)
	}
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	line.version++
	return nil
}

func (l Log) entryOf(line *Line) (state.EntryWrite, error) {
	if line.id == "" {
		// The id orders the lines of one millisecond.
		line.Time, line.id = l.Store.Now(), fmt.Sprintf("%016x%.10s", time.Now().UnixNano(), rand.Text())
	}
	line.Path, line.Names = clip(line.Path, maxTextBytes), line.Names[:min(len(line.Names), maxNames)]
	for i, name := range line.Names {
		line.Names[i] = clip(name, maxNameBytes)
	}
	body, err := json.Marshal(line.AuditEntry)
	return state.EntryWrite{
		Entry:  state.Entry{EntryRef: state.EntryRef{Kind: kind, ID: line.id}, Version: line.version, Time: line.Time, Body: body},
		Labels: labelsOf(line.WorkflowID, line.Key, line.Own),
	}, err
}

func labelsOf(workflowID, key string, own bool) state.Labels {
	labels := state.Labels{Source: workflowID, Subject: key}
	if own {
		labels.Topic = ownTopic
	}
	return labels
}

func clip(text string, size int) string { return strings.ToValidUTF8(text[:min(len(text), size)], "") }

// Filter selects lines by whichever of its fields are set. Its times are inclusive.
type Filter struct {
	Key, WorkflowID string
	From, To        int64
	Start, Size     int
	Own             bool
}

// Find returns a page, newest first.
func (l Log) Find(ctx context.Context, filter Filter) (*model.SearchResult[model.Raw], error) {
	page, err := l.Store.FindEntries(ctx, store.EntryFilter{
		Kind: kind, Labels: labelsOf(filter.WorkflowID, filter.Key, filter.Own),
		From: filter.From, To: filter.To, NewestFirst: true, Start: filter.Start, Size: filter.Size, Count: true,
	})
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	found := &model.SearchResult[model.Raw]{TotalHits: int64(page.Total)}
	for _, entry := range page.Hits {
		if state.Readable(entry.Body) {
			found.Results = append(found.Results, entry.Body)
		}
	}
	return found, nil
}

// Expiry has lines pruned at an age, or at 90 days if that is 0.
func Expiry(age time.Duration) feature.Expiry {
	return feature.Expiry{Kind: kind, Age: cmp.Or(age, 90*24*time.Hour)}
}
