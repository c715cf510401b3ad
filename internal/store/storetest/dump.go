package storetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

func read(t *testing.T, db sqlstore.Driver, sql string, scan sqlstore.Scan) {
	t.Helper()
	err := db.Read(t.Context(), sqlstore.TableScan, func(session sqlstore.Session) error {
		session.Query(sql, scan)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Dump returns every row of a store as text, sorted. It fails if a table is empty, since that would test nothing.
func Dump(t *testing.T, db sqlstore.Driver) string {
	t.Helper()
	var rows []string
	for _, table := range sqlstore.Tables {
		before := len(rows)
		read(t, db, "SELECT "+table.Columns+" FROM "+table.Name, func(row sqlstore.Row) error {
			rows = append(rows, fmt.Sprintf("%s %#v", table.Name, row))
			return nil
		})
		if len(rows) == before && table.Name != "chunks" { // a data folder has those as files
			t.Fatalf("the table %s is empty", table.Name)
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "\n")
}

// CheckTables fails unless sqlstore.Tables lists just the tables and columns that a statement selects from the catalogue.
func CheckTables(t *testing.T, db sqlstore.Driver, catalogue string) {
	t.Helper()
	listed := map[string]bool{}
	for _, table := range sqlstore.Tables {
		for column := range strings.SplitSeq(table.Columns, ", ") {
			listed[table.Name+"."+column] = true
		}
	}
	read(t, db, catalogue, func(row sqlstore.Row) error {
		column := row.Text(0) + "." + row.Text(1)
		if !listed[column] && row.Text(0) != sqlstore.VersionTable {
			t.Errorf("a copy would leave out %s: add it to sqlstore.Tables", column)
		}
		delete(listed, column)
		return nil
	})
	if len(listed) > 0 {
		t.Errorf("the schema lacks %v", slices.Sorted(maps.Keys(listed)))
	}
}
