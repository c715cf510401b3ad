package postgres

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func BenchmarkSequence(b *testing.B) {
	for _, width := range []int{5, 40} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			s := openAt(b, pgtest.URL(b))
			b.ResetTimer()
			storetest.BenchmarkSequence(b, s, width)
			b.StopTimer()
		})
	}
}

func BenchmarkHeldBack(b *testing.B) { storetest.BenchmarkHeldBack(b, openAt(b, pgtest.URL(b))) }

func BenchmarkSearch(b *testing.B) { storetest.BenchmarkSearch(b, filled(b)) }

func BenchmarkTaskSearch(b *testing.B) {
	storetest.BenchmarkTaskSearch(b, filled(b, storetest.FillTasksSQL(asBytes)))
}

func BenchmarkApprovals(b *testing.B) {
	url := pgtest.URL(b)
	s := openAt(b, url)
	pgtest.Exec(b, url, storetest.FillApprovalsSQL(asBytes))
	pgtest.Exec(b, url, "VACUUM ANALYZE tasks")
	storetest.BenchmarkApprovals(b, s)
}

func asBytes(text string) string { return "'" + text + "'::bytea" }

func BenchmarkLifetimes(b *testing.B) { storetest.BenchmarkLifetimes(b, filled(b)) }

func filled(b *testing.B, more ...string) *Store {
	url := pgtest.URL(b)
	s := openAt(b, url)
	pgtest.Exec(b, url, storetest.FillSQL(asBytes))
	for _, sql := range append(more, "VACUUM ANALYZE runs, tasks") {
		pgtest.Exec(b, url, sql)
	}
	return s
}

func BenchmarkTurns(b *testing.B) {
	for _, keys := range []int{1, 10, 1000, 50_000} {
		b.Run(fmt.Sprint(keys, " keys"), func(b *testing.B) { storetest.BenchmarkTurns(b, openAt(b, pgtest.URL(b)), keys) })
	}
}
