package scale_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

var soakLength = flag.Duration("soak", 10*time.Minute, "how long BenchmarkSoak lasts")

// BenchmarkSoak keeps a server saturated while retention removes ended runs after a twentieth of the soak.
// The store fills during the first two tenths, so growth is the last tenth against the third.
func BenchmarkSoak(b *testing.B) {
	for b.Loop() {
		s := serve(b, "--retain", (*soakLength / 20).String())
		var tenths [10]struct{ memory, store, p99 float64 }
		fmt.Printf("\n%5s %8s %10s %9s %7s\n", "tenth", "runs/s", "memory MB", "store MB", "p99 ms")
		for i := range tenths {
			result, tenth := s.measure(sequence(0, *soakLength/10)), &tenths[i]
			tenth.memory, tenth.store, tenth.p99 = s.usage().megabytes, s.storeMegabytes(), result.P99Millis
			fmt.Printf("%5d %8.0f %10.0f %9.0f %7.1f\n", i+1, result.PerSecond, tenth.memory, tenth.store, tenth.p99)
		}
		third, last := tenths[2], tenths[9]
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(last.memory/third.memory, "memory-growth")
		b.ReportMetric(last.store/third.store, "store-growth")
		b.ReportMetric(last.p99/third.p99, "p99-growth")
		s.Kill()
	}
}

// storeMegabytes includes SQLite's write-ahead log, but not PostgreSQL's.
func (s *server) storeMegabytes() float64 {
	var bytes int64
	if ctx := s.b.Context(); s.db != "" {
		conn, err := pgx.Connect(ctx, s.db)
		must(s.b, err)
		defer conn.Close(ctx)
		must(s.b, conn.QueryRow(ctx, "SELECT pg_database_size(current_database())").Scan(&bytes))
		return float64(bytes) / megabyte
	}
	files, err := os.ReadDir(s.Data)
	must(s.b, err)
	for _, file := range files {
		info, err := file.Info()
		must(s.b, err)
		bytes += info.Size()
	}
	return float64(bytes) / megabyte
}
