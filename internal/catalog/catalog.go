package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/grant"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
)

// Options configures a Catalog. Only Now is required.
type Options struct {
	// Now returns epoch milliseconds.
	Now func() int64
	// Shared says that other nodes write to the store too.
	Shared bool
	// OlderNodes is the store's.
	OlderNodes func() (format int64, some bool)
	// Validation gives the rules' settings for one call. The catalog fills in TaskDef.
	Validation func(context.Context) validate.Options
	// SecretKey, of any length, encrypts stored secrets. Without one, none can be stored.
	SecretKey []byte
	// LookupEnv and Environ read the server's CONDUCTOR_ENV_* and CONDUCTOR_SECRET_* variables.
	LookupEnv func(string) (string, bool)
	Environ   func() []string
	// Grants returns the namespace's present ones. It must be cheap. Without it, it has them all.
	Grants func() grant.Set
	// NoAI has the runs that start here leave the AI types to workers.
	NoAI bool
}

// Catalog is safe for concurrent use.
type Catalog struct {
	Env, Secrets Variables
	Vault        Vault

	store   store.Metadata
	options Options

	mu   sync.Mutex
	view *View
	// attempted is the highest revision on which this node has begun a write. Such a write may land
	// at any time, even after it has reported an error, so only a later revision is certain.
	attempted int64
	// superseded is the highest revision that a write of this node is known to have replaced.
	superseded int64
}

// New returns a catalog over metadata. It does no I/O.
func New(metadata store.Metadata, options Options) *Catalog {
	c := &Catalog{store: metadata, options: options, Vault: options.SecretKey}
	c.Env = Variables{catalog: c, kind: store.Environment, prefix: grant.EnvPrefix}
	c.Secrets = Variables{catalog: c, kind: store.Secrets, prefix: grant.SecretPrefix, vault: &c.Vault}
	return c
}

// Grants returns what of the server's settings the namespace may use now.
func (c *Catalog) Grants() grant.Set {
	if c.options.Grants == nil {
		return grant.Set{}
	}
	return c.options.Grants()
}

// Cached returns the last known revision, which includes every write that this node has acknowledged.
// It reads the store only if no such revision is known.
func (c *Catalog) Cached(ctx context.Context) (*View, error) {
	c.mu.Lock()
	view, superseded := c.view, c.superseded
	c.mu.Unlock()
	if view != nil && view.Revision > superseded {
		return view, nil
	}
	return c.reload(ctx)
}

// Fresh returns the store's present revision: the same View for as long as that is unchanged.
// It reads the store only if someone may have written to it.
func (c *Catalog) Fresh(ctx context.Context) (*View, error) {
	c.mu.Lock()
	view, attempted := c.view, c.attempted
	c.mu.Unlock()
	if !c.options.Shared && view != nil && view.Revision > attempted {
		return view, nil
	}
	return c.reload(ctx)
}

func (c *Catalog) reload(ctx context.Context) (*View, error) {
	c.mu.Lock()
	before := c.view
	c.mu.Unlock()
	revision, err := c.store.MetaRevision(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the metadata revision: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.view == before && before != nil && revision < before.Revision {
		// No other read overtook this one, so the database has been put back to an earlier state.
		c.view, c.attempted, c.superseded = nil, 0, 0
	}
	if c.view == nil || revision > c.view.Revision {
		c.view = &View{Revision: revision, catalog: c}
	}
	return c.view, nil
}

// edit reads what it needs from the store and returns the documents to put and to drop. It may be called many times.
type edit func() (put, drop []store.Document, err error)

// write applies an edit atomically. It sets no limit on attempts: each one lost is another writer's success.
func (c *Catalog) write(ctx context.Context, edit edit) error {
	for {
		view, err := c.reload(ctx)
		if err != nil {
			return err
		}
		put, drop, err := edit()
		if err != nil || len(put)+len(drop) == 0 {
			return err
		}
		c.raise(&c.attempted, view.Revision)
		err = c.store.WriteDocuments(ctx, view.Revision, put, drop)
		if err == nil {
			c.raise(&c.superseded, view.Revision)
			return nil
		}
		if !errors.Is(err, store.ErrStaleMetadata) {
			return fmt.Errorf("write metadata: %w", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (c *Catalog) raise(mark *int64, revision int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*mark = max(*mark, revision)
}

// remove drops one document, and returns ifAbsent if there is none.
func (c *Catalog) remove(ctx context.Context, kind store.Kind, name string, version int, ifAbsent error) error {
	return c.write(ctx, func() (_, drop []store.Document, _ error) {
		if err := c.checkETag(ctx, kind, name); err != nil {
			return nil, nil, err
		}
		document, err := c.document(ctx, kind, name, &version)
		if document == nil {
			return nil, nil, cmp.Or(err, ifAbsent)
		}
		return nil, []store.Document{*document}, nil
	})
}

// document returns one version of a name, or the highest if version is nil. It returns nil if there is none.
func (c *Catalog) document(ctx context.Context, kind store.Kind, name string, version *int) (*store.Document, error) {
	documents, err := c.versions(ctx, kind, name)
	for _, document := range slices.Backward(documents) {
		if version == nil || document.Version == *version {
			return &document, nil
		}
	}
	return nil, err
}

func (c *Catalog) versions(ctx context.Context, kind store.Kind, name string) ([]store.Document, error) {
	documents, err := c.store.Documents(ctx, kind, name)
	if err != nil {
		return nil, fmt.Errorf("read %s %.200q: %w", kind, name, err)
	}
	return documents, nil
}

func (c *Catalog) all(ctx context.Context, kind store.Kind) ([]store.Document, error) {
	documents, err := c.store.AllDocuments(ctx, kind)
	if err != nil {
		return nil, fmt.Errorf("list %s documents: %w", kind, err)
	}
	return documents, nil
}
