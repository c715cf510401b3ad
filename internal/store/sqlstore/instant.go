package sqlstore

import (
	"bytes"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Instant is the stores of all namespaces at one instant, so that a call between two of them is seen on both sides or on neither.
type Instant interface {
	// Home reads the store of the default namespace, until that is backed up.
	Home() Session
	// Backup writes one store to a new file, which appears whole or not at all. It takes each store once.
	Backup(namespace, file string, objects Opener, progress Progress) error
}

// EntryBody returns nil if there is no such entry.
func EntryBody(from Session, ref state.EntryRef) (body []byte, err error) {
	from.Query(`SELECT body FROM entries WHERE id = $1 AND kind = $2`, func(row Row) error {
		body = bytes.Clone(row.Bytes(0))
		return nil
	}, ref.ID, string(ref.Kind))
	err = from.Flush()
	return body, err
}
