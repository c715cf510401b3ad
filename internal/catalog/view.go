package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	// viewBudget bounds what a View remembers, counted in stored bytes.
	viewBudget = 32 << 20
	// entryOverhead makes misses count too, since callers choose the names.
	entryOverhead = 128
)

// View reads the catalog as of Revision or later: it loads each document when first asked, and remembers
// hits and misses. So whatever it returned is current as long as the store's revision is still Revision.
//
// It is safe for concurrent use. The values it returns are shared and must not be changed.
type View struct {
	Revision int64
	catalog  *Catalog

	mu      sync.RWMutex
	entries map[entryKey]any
	size    int
}

type entryKey struct {
	kind    store.Kind
	name    string
	version int
	highest bool
}

// Workflow returns one version of a workflow, or the highest if version is nil. A missing one is a fault.ErrNotFound.
func (v *View) Workflow(ctx context.Context, name string, version *int) (*model.WorkflowDef, error) {
	key := entryKey{kind: store.WorkflowDefs, name: name, version: model.Value(version), highest: version == nil}
	def, err := load(ctx, v, key, decode[model.WorkflowDef])
	if err == nil && def == nil {
		return nil, noWorkflow(name, version)
	}
	return def, err
}

// TaskDef returns a task definition, or nil if there is none.
func (v *View) TaskDef(ctx context.Context, name string) (*model.TaskDef, error) {
	return load(ctx, v, entryKey{kind: store.TaskDefs, name: name}, decode[model.TaskDef])
}

// Kinds returns the version of the table of kinds that a new run sees.
func (v *View) Kinds() kind.Version {
	kinds := cmp.Or(v.catalog.olderKinds(), kind.Latest())
	if v.catalog.options.NoAI {
		return kinds.WithoutAI()
	}
	return kinds
}

// olderKinds returns the version that the oldest node knows while an upgrade is under way, and else 0.
func (c *Catalog) olderKinds() kind.Version {
	if c.options.OlderNodes != nil {
		if format, some := c.options.OlderNodes(); some {
			return kind.KnownIn(format)
		}
	}
	return 0
}

// Env returns the stored environment value, or else the server's CONDUCTOR_ENV_ variable.
func (v *View) Env(ctx context.Context, name string) (string, bool, error) {
	return v.variable(ctx, &v.catalog.Env, name)
}

// Secret returns the stored secret, or else the server's CONDUCTOR_SECRET_ variable.
func (v *View) Secret(ctx context.Context, name string) (string, bool, error) {
	return v.variable(ctx, &v.catalog.Secrets, name)
}

func (v *View) variable(ctx context.Context, from *Variables, name string) (string, bool, error) {
	stored, err := load(ctx, v, entryKey{kind: from.kind, name: name}, from.decode)
	if err != nil {
		return "", false, err
	}
	if stored != nil {
		return *stored, true, nil
	}
	value, found := from.fromServer(name)
	return value, found, nil
}

// load returns nil for a missing document.
func load[T any](ctx context.Context, v *View, key entryKey, read func(store.Document) (*T, error)) (*T, error) {
	v.mu.RLock()
	entry, known := v.entries[key]
	v.mu.RUnlock()
	if known {
		return entry.(*T), nil
	}
	var version *int
	if !key.highest {
		version = new(key.version)
	}
	document, err := v.catalog.document(ctx, key.kind, key.name, version)
	if err != nil {
		return nil, err
	}
	if document == nil {
		return v.remember(key, (*T)(nil), 0).(*T), nil
	}
	value, err := read(*document)
	if err != nil {
		return nil, err
	}
	if key.highest { // so that both ways of asking share one value
		exact := entryKey{kind: key.kind, name: key.name, version: document.Version}
		return v.remember(key, v.remember(exact, value, len(document.Body)), 0).(*T), nil
	}
	return v.remember(key, value, len(document.Body)).(*T), nil
}

// loadAll is load for a whole kind. That counts for nothing against the budget, since every message needs it.
func loadAll[T any](ctx context.Context, v *View, kind store.Kind, read func([]store.Document) (*T, error)) (*T, error) {
	key := entryKey{kind: kind, highest: true}
	v.mu.RLock()
	entry, known := v.entries[key]
	v.mu.RUnlock()
	if known {
		return entry.(*T), nil
	}
	documents, err := v.catalog.all(ctx, kind)
	if err != nil {
		return nil, err
	}
	value, err := read(documents)
	if err != nil {
		return nil, err
	}
	return v.remember(key, value, 0).(*T), nil
}

// remember keeps the first value given for a key, and returns it. A full View starts afresh,
// which unlike evicting some entries does not depend on map order.
func (v *View) remember(key entryKey, value any, size int) any {
	v.mu.Lock()
	defer v.mu.Unlock()
	if first, known := v.entries[key]; known {
		return first
	}
	size += len(key.name) + entryOverhead
	if v.entries == nil || v.size+size > viewBudget {
		v.entries, v.size = map[entryKey]any{}, 0
	}
	key.name = strings.Clone(key.name) // it may be a slice of something large
	v.entries[key] = value
	v.size += size
	return value
}

func decode[T any](document store.Document) (*T, error) {
	value := new(T)
	if err := wire.DecodeStored(document.Body, value); err != nil {
		// Not wrapped: the decoder's kind of fault would blame the caller.
		return nil, fmt.Errorf("the stored %s %q is damaged: %s", document.Kind, document.Name, err.Error())
	}
	return value, nil
}

func noWorkflow(name string, version *int) error {
	if version == nil {
		return fault.NotFound("No such workflow found by name: %.200s", name)
	}
	return fault.NotFound("No such workflow found by name: %.200s, version: %d", name, *version)
}

func noTaskDef(name string) error {
	return fault.NotFound("No such task definition found by name: %.200s", name)
}

// MaskedFields returns those of the workflow that a request would start. One that is not registered has none.
func (v *View) MaskedFields(ctx context.Context, request *model.StartWorkflowRequest) ([]string, error) {
	if request.WorkflowDef != nil {
		return request.WorkflowDef.MaskedFields, nil
	}
	def, err := v.Workflow(ctx, request.Name, request.Version)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return def.MaskedFields, nil
}
