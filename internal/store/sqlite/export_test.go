package sqlite

import "github.com/attacca-engine/attacca/internal/store/sqlstore"

// Through returns a view of the store whose statements pass through a wrapper of its driver.
func (s *Store) Through(wrap func(sqlstore.Driver) sqlstore.Driver) *Store {
	return &Store{Store: sqlstore.New(wrap(s.db)), db: s.db}
}
