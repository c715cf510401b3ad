package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store"
)

const (
	selectRevision  = `SELECT revision FROM metadata WHERE id = 1`
	raiseRevision   = `UPDATE metadata SET revision = revision + 1 WHERE id = 1`
	selectDocuments = `SELECT kind, name, version, body FROM documents WHERE kind = $1 `
	putDocument     = `INSERT INTO documents (kind, name, version, body) VALUES ($1, $2, $3, $4)
		ON CONFLICT (kind, name, version) DO UPDATE SET body = excluded.body`
	deleteDocument = `DELETE FROM documents WHERE kind = $1 AND name = $2 AND version = $3`
)

func documentIn(row Row) store.Document {
	return store.Document{Kind: store.Kind(row.Text(0)), Name: row.Text(1), Version: row.Int(2), Body: row.Bytes(3)}
}

// MetaRevision implements store.Metadata.
func (s *Store) MetaRevision(ctx context.Context) (revision int64, err error) {
	err = s.query(ctx, Lookup, selectRevision, Into(&revision))
	return revision, err
}

// Documents implements store.Metadata.
func (s *Store) Documents(ctx context.Context, kind store.Kind, name string) (found []store.Document, err error) {
	if storable(name) {
		err = s.query(ctx, Lookup, selectDocuments+`AND name = $2 ORDER BY version`, collect(&found, documentIn), string(kind), name)
	}
	return found, err
}

// AllDocuments implements store.Metadata.
func (s *Store) AllDocuments(ctx context.Context, kind store.Kind) (found []store.Document, err error) {
	err = s.query(ctx, Lookup, selectDocuments+`ORDER BY name, version`, collect(&found, documentIn), string(kind))
	return found, err
}

// WriteDocuments implements store.Metadata.
func (s *Store) WriteDocuments(ctx context.Context, revision int64, put, drop []store.Document) error {
	var check textCheck
	for _, document := range put {
		check.name("name", document.Name)
	}
	if check.err != nil {
		return check.err
	}
	return s.db.Write(ctx, func(session Session) error {
		var current int64
		session.Query(selectRevision+" FOR UPDATE", Into(&current))
		if err := session.Flush(); err != nil {
			return err
		}
		if current != revision {
			return store.ErrStaleMetadata
		}
		session.Query(raiseRevision, nil)
		for _, d := range put {
			session.Query(putDocument, nil, string(d.Kind), d.Name, int64(d.Version), notNull(d.Body))
		}
		for _, d := range drop {
			if storable(d.Name) {
				session.Query(deleteDocument, nil, string(d.Kind), d.Name, int64(d.Version))
			}
		}
		return nil
	})
}
