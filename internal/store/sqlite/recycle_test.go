package sqlite

import (
	"context"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func allRows(t *testing.T, s *Store) (rows string) {
	t.Helper()
	must(t, s.db.Read(t.Context(), sqlstore.Snapshot, func(session sqlstore.Session) error {
		for _, table := range tablesIn(session) {
			session.Query("SELECT * FROM "+table, func(row sqlstore.Row) error {
				rows += fmt.Sprintln(table, row)
				return nil
			})
		}
		return nil
	}))
	return rows
}

func TestARecycledStoreIsAsNew(t *testing.T) {
	s, err := OpenMemory(t.Context())
	must(t, err)
	fresh := allRows(t, s)
	storetest.Exercise(t, s)
	s, err = s.Recycle(t.Context())
	must(t, err)
	if got := allRows(t, s); got != fresh {
		t.Errorf("it holds\n%s\nand a new one\n%s", got, fresh)
	}
	must(t, s.Close())
}

func TestOnlyAFewAdHocStatementsAreKept(t *testing.T) {
	c, err := connect(":memory:")
	must(t, err)
	for i := range int64(6 * maxRecent) {
		var got int64
		must(t, c.within(context.Background(), "", true, only(fmt.Sprintf("SELECT %d + $1", i/2), sqlstore.Into(&got), i)))
		if kept := len(c.recent); got != i/2+i || kept == 0 || kept > maxRecent || len(c.statements) > 0 {
			t.Fatalf("statement %d gave %d, and left %d ad hoc ones and %d others", i, got, kept, len(c.statements))
		}
	}
	must(t, c.close())
}
