package sqlite

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func BenchmarkSequence(b *testing.B) {
	for _, width := range []int{5, 40} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			s := openIn(b, b.TempDir())
			b.ResetTimer()
			storetest.BenchmarkSequence(b, s, width)
		})
	}
}

func BenchmarkHeldBack(b *testing.B) { storetest.BenchmarkHeldBack(b, openIn(b, b.TempDir())) }

func BenchmarkSearch(b *testing.B) { storetest.BenchmarkSearch(b, filled(b)) }

func BenchmarkTaskSearch(b *testing.B) {
	s := filled(b)
	execute(b, s, storetest.FillTasksSQL(asBytes))
	execute(b, s, "SELECT 1")
	storetest.BenchmarkTaskSearch(b, s)
}

func BenchmarkApprovals(b *testing.B) {
	s := openIn(b, b.TempDir())
	execute(b, s, storetest.FillApprovalsSQL(asBytes))
	execute(b, s, "SELECT 1")
	storetest.BenchmarkApprovals(b, s)
}

func asBytes(text string) string { return "CAST('" + text + "' AS BLOB)" }

func BenchmarkLifetimes(b *testing.B) { storetest.BenchmarkLifetimes(b, filled(b)) }

func BenchmarkFailedRuns(b *testing.B) { storetest.BenchmarkFailedRuns(b, filled(b)) }

func filled(b *testing.B) *Store {
	s := openIn(b, b.TempDir())
	execute(b, s, storetest.FillSQL(asBytes))
	execute(b, s, "SELECT 1") // folds the log into the file
	return s
}

func BenchmarkOpenMemory(b *testing.B) {
	for b.Loop() {
		s, err := OpenMemory(b.Context())
		must(b, err)
		must(b, s.Close())
	}
}

func execute(t testing.TB, s *Store, sql string) {
	t.Helper()
	must(t, s.db.Write(t.Context(), func(session sqlstore.Session) error {
		session.Query(sql, nil)
		return nil
	}))
}

func BenchmarkTurns(b *testing.B) {
	for _, keys := range []int{1, 10, 1000, 50_000} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) { storetest.BenchmarkTurns(b, openIn(b, b.TempDir()), keys) })
	}
}
